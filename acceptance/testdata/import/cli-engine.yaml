# Part of spec.config.engine in the package that k3s-cli.sh stands for.
config:
  service-cidr: 10.77.0.0/16
  service-node-port-range: 20000-22767
  kube-apiserver-arg: [event-ttl=3h, max-requests-inflight=321]
  kubelet-arg: [max-pods=77]
manifest:
  coredns: |
    replicas: 1
