terraform {
  required_providers {
    cargoship = { source = "terraform.local/cargoship/cargoship" }
  }
}

provider "cargoship" {
  ssh = { user = "ops", key_path = var.key_path }
}

resource "cargoship_cluster" "demo" {
  name          = "demo"
  package       = var.package
  load_balancer = var.load_balancer
  hosts         = var.hosts

  # Both suit a throwaway cluster. By default, destroy is refused and no credential reaches the state.
  on_destroy        = "uninstall"
  export_kubeconfig = true
}

output "kubeconfig" {
  value     = cargoship_cluster.demo.kubeconfig
  sensitive = true
}
