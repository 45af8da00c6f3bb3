# Machines, a cluster on them and what runs in it, in one apply.
terraform {
  required_providers {
    cargoship  = { source = "terraform.local/cargoship/cargoship" }
    helm       = { source = "hashicorp/helm", version = "~> 3.1" }
    kubernetes = { source = "hashicorp/kubernetes", version = "~> 3.1" }
  }
}

provider "cargoship" {
  ssh = { user = var.user, key_path = var.key_path }
}

# This stands for your virtual machines: its ID and its address are known only once it exists.
resource "terraform_data" "machine" {
  for_each = var.machines
  input    = each.value.address
}

module "cluster" {
  source = "./cluster"

  name    = "platform"
  package = var.package
  machines = {
    for key, machine in terraform_data.machine : key => {
      role    = var.machines[key].role
      address = machine.output
      id      = machine.id
    }
  }
}

provider "kubernetes" {
  host                   = module.cluster.access.host
  cluster_ca_certificate = module.cluster.access.cluster_ca_certificate
  client_certificate     = module.cluster.access.client_certificate
  client_key             = module.cluster.access.client_key
}

provider "helm" {
  kubernetes = module.cluster.access
}

resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name = "shop"
  }
}

resource "helm_release" "greeting" {
  name      = "greeting"
  namespace = kubernetes_namespace_v1.shop.metadata[0].name
  chart     = "${path.module}/greeting"
}
