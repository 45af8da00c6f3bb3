variable "name" {
  type    = string
  default = "dev"
}

variable "package" {
  description = "Path or URL of a cargoship package."
  type        = string
}

variable "image" {
  description = "Path or URL of a qcow2 cloud image with systemd and cloud-init."
  type        = string
}

variable "key_path" {
  description = "SSH private key, with its .pub beside it."
  type        = string
  default     = "~/.ssh/id_ed25519"
}

variable "machines" {
  description = "To retire one, apply state = \"absent\" and only then delete its entry, so that it is drained while its VM exists. Several controllers also need a load_balancer."
  type        = map(object({ role = string, state = optional(string, "present") }))
  default = {
    c1 = { role = "controller" }
    w1 = { role = "worker" }
    w2 = { role = "worker" }
  }
}
