variable "package" {
  description = "Path, URL or oci:// reference of a package."
  type        = string
}

variable "machines" {
  type = map(object({ role = string, address = string }))
}

variable "user" {
  type    = string
  default = "ops"
}

variable "key_path" {
  type    = string
  default = "~/.ssh/id_ed25519"
}
