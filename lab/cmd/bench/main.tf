terraform {
  required_providers {
    cargoship = { source = "terraform.local/cargoship/cargoship" }
  }
}

variable "package" { type = string }
variable "key_path" { type = string }
variable "load_balancer" { type = string }
variable "hosts" { type = map(object({ address = string, role = string })) }
variable "user" { default = "root" }
variable "port" { default = 22 }
variable "drift_detection" { default = "live" }
variable "virtual_ip" { default = null }
variable "engine_config" { default = null }
variable "restore" { default = null }

provider "cargoship" {
  ssh             = { user = var.user, port = var.port, key_path = var.key_path }
  drift_detection = var.drift_detection
  progress        = "progress.log"
}

resource "cargoship_cluster" "bench" {
  name          = "bench"
  package       = var.package
  load_balancer = coalesce(var.virtual_ip, var.load_balancer)
  engine_config = var.engine_config
  virtual_ip    = var.virtual_ip
  hosts         = var.hosts
  restore       = var.restore == null ? null : { from = var.restore }
}
