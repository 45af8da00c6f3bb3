terraform {
  required_providers {
    cargoship = { source = "terraform.local/cargoship/cargoship" }
  }
}

provider "cargoship" {
  ssh = { user = "ops", key_path = "~/.ssh/id_ed25519" }
}
