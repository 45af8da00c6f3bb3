data "cargoship_cluster_facts" "prod" {
  hosts = {
    c1 = { address = "192.0.2.11" }
    w1 = { address = "192.0.2.21" }
  }
}

output "ready" {
  value = data.cargoship_cluster_facts.prod.ready
}
