data "cargoship_package" "edge" {
  source = "oci://registry.example.com/distros/k3s:1.35.3-k3s1"
}

output "engine_version" {
  value = data.cargoship_package.edge.engine_version
}
