apiVersion: colonel-byte.dev/v1alpha1
kind: Cluster
metadata:
  name: edge
spec:
  config:
    loadbalancer: api.edge.example
    tlsSan:
      - 192.0.2.5
      - "*.edge.example"
    values:
      ingress:
        enabled: true
        replicas: 2
    registries:
      - name: docker.io
        proxy:
          url: https://mirror.example:5000
          rewrite:
            "^library/(.*)": hub/$1
        tls:
          certFile: /etc/pki/client.crt
          keyFile: /etc/pki/client.key
          insecureSkipVerify: true
    profiles:
      base:
        concurrency: 25%
        engine:
          labels:
            site: north
      storage:
        inherit: base
        engine:
          taints:
            - disk=ssd:NoSchedule
  hosts:
    - role: controller
      hostname: c1
      privateAddress: 198.51.100.11
      ssh:
        address: 192.0.2.11
        user: ops
        port: 2222
        keyPath: ~/.ssh/edge
        bastion:
          address: jump.example
          user: gate
    - role: worker
      profile: storage
      privateInterface: eth1
      openSSH:
        address: w1
    - role: worker
      localhost: true
      engine:
        labels:
          release: 1.10
        taints:
          - spare:NoExecute
