ephemeral "cargoship_kubeconfig" "prod" {
  nodes      = cargoship_cluster.prod.nodes
  cluster_id = cargoship_cluster.prod.id
  endpoint   = cargoship_cluster.prod.endpoint
}

provider "kubernetes" {
  host                   = ephemeral.cargoship_kubeconfig.prod.host
  cluster_ca_certificate = ephemeral.cargoship_kubeconfig.prod.cluster_ca_certificate
  client_certificate     = ephemeral.cargoship_kubeconfig.prod.client_certificate
  client_key             = ephemeral.cargoship_kubeconfig.prod.client_key
}
