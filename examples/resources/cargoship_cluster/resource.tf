resource "cargoship_cluster" "prod" {
  name          = "prod"
  package       = "cargoship-k3s-amd64-1.35.3-k3s1.tar.zst"
  load_balancer = "api.example.com"

  profiles = {
    web = { node_labels = { tier = "web" } }
  }

  hosts = {
    c1 = { address = "192.0.2.11", role = "controller" }
    c2 = { address = "192.0.2.12", role = "controller" }
    c3 = { address = "192.0.2.13", role = "controller" }
    w1 = { address = "192.0.2.21", role = "worker", profile = "web" }

    # Drained, taken out of the cluster and wiped. Deleting the line would be refused.
    w2 = { address = "192.0.2.22", role = "worker", state = "absent" }
  }
}
