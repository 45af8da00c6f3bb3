terraform {
  required_providers {
    cargoship = { source = "terraform.local/cargoship/cargoship" }
  }
}

variable "name" {
  type = string
}

variable "package" {
  type = string
}

variable "machines" {
  description = "A machine with a new id joins in the place of the old one. To retire one, apply state = \"absent\" while it still runs."
  type        = map(object({ role = string, address = string, id = string, state = optional(string) }))
}

variable "virtual_ip" {
  description = "A free address for the API, which several controllers need."
  type        = string
  default     = null
}

variable "on_destroy" {
  type    = string
  default = "refuse"
}

resource "cargoship_cluster" "this" {
  name       = var.name
  package    = var.package
  virtual_ip = var.virtual_ip
  on_destroy = var.on_destroy

  hosts = {
    for key, machine in var.machines : key => {
      role        = machine.role
      address     = machine.address
      instance_id = machine.id
      state       = machine.state
    }
  }
}

ephemeral "cargoship_kubeconfig" "this" {
  nodes      = { for key, machine in var.machines : key => cargoship_cluster.this.nodes[key] if machine.role != "worker" }
  cluster_id = cargoship_cluster.this.id
  endpoint   = cargoship_cluster.this.endpoint
}

output "access" {
  description = "The administrator's credentials, which reach neither plan nor state."
  ephemeral   = true
  sensitive   = true
  value = {
    host                   = ephemeral.cargoship_kubeconfig.this.host
    cluster_ca_certificate = ephemeral.cargoship_kubeconfig.this.cluster_ca_certificate
    client_certificate     = ephemeral.cargoship_kubeconfig.this.client_certificate
    client_key             = ephemeral.cargoship_kubeconfig.this.client_key
  }
}
