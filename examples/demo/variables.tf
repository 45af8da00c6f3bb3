variable "package" {
  description = "Path of the offline package to install."
  type        = string
}

variable "key_path" {
  description = "SSH key that the hosts accept for the user ops."
  type        = string
}

variable "load_balancer" {
  description = "Address that forwards port 6443 to the controllers."
  type        = string
}

variable "hosts" {
  description = "The machines, by a name of your choice."
  type        = map(object({ address = string, role = string, private_address = optional(string) }))
}
