terraform {
  required_providers {
    cargoship = { source = "terraform.local/cargoship/cargoship" }
    # 0.9 has another schema.
    libvirt = { source = "dmacvicar/libvirt", version = "~> 0.8.3" }
  }
}

provider "libvirt" {
  uri = "qemu:///system"
}

provider "cargoship" {
  ssh = { user = "ops", key_path = var.key_path }
}

resource "cargoship_cluster" "this" {
  name    = var.name
  package = var.package

  hosts = {
    for key, machine in var.machines : key => {
      role    = machine.role
      state   = machine.state
      address = libvirt_domain.machine[key].network_interface[0].addresses[0]

      # A rebuilt VM has a new ID, and so joins in the old one's place with its new host key.
      instance_id = libvirt_domain.machine[key].id
    }
  }
}

output "endpoint" {
  value = cargoship_cluster.this.endpoint
}
