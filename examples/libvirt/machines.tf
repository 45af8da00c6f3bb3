resource "libvirt_volume" "image" {
  name   = "${var.name}-image.qcow2"
  source = var.image
}

# To rebuild a worker: tofu apply -replace='libvirt_volume.disk["w1"]'
resource "libvirt_volume" "disk" {
  for_each = var.machines

  name           = "${var.name}-${each.key}.qcow2"
  base_volume_id = libvirt_volume.image.id
  size           = 20 * 1024 * 1024 * 1024
}

resource "libvirt_cloudinit_disk" "seed" {
  for_each = var.machines

  name = "${var.name}-${each.key}-seed.iso"
  user_data = "#cloud-config\n${yamlencode({
    hostname = each.key
    users = [{
      name                = "ops"
      shell               = "/bin/sh"
      sudo                = "ALL=(ALL) NOPASSWD:ALL"
      ssh_authorized_keys = [trimspace(file(pathexpand("${var.key_path}.pub")))]
    }]
  })}"
}

resource "libvirt_domain" "machine" {
  for_each = var.machines

  name      = "${var.name}-${each.key}"
  vcpu      = 2
  memory    = 4096
  cloudinit = libvirt_cloudinit_disk.seed[each.key].id

  cpu {
    mode = "host-passthrough"
  }

  disk {
    volume_id = libvirt_volume.disk[each.key].id
  }

  network_interface {
    network_name   = "default"
    wait_for_lease = true
  }

  console {
    type        = "pty"
    target_port = "0"
  }

  lifecycle {
    replace_triggered_by = [libvirt_volume.disk[each.key]]
  }
}
