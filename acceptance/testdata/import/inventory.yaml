# The test fills in the variables, and saves this with a byte order mark and CRLF.
apiVersion: colonel-byte.dev/v1alpha1
kind: Cluster
metadata:
  name: edge
spec:
  config:
    loadbalancer: ${balancer}
    profiles:
      web:
        engine:
          labels: {tier: web}
          taints: ["tier=web:PreferNoSchedule"]
    registries:
      - name: registry.cargoship.test
        proxy:
          url: https://mirror.cargoship.test:5000
  hosts:
    - role: controller
      hostname: c1
      ssh: &login
        address: ${c1}
        user: root
        port: "22"
        keyPath: ${key}
    - role: &worker worker
      hostname: node-one
      profile: web
      ssh:
        <<: *login
        address: ${w1}
      # The provider has no counterpart of this.
      files:
        - name: motd
          dst: /etc/motd
          data: |
            Managed by the platform team.
    # Listed, but never installed.
    - role: *worker
      hostname: w2
      ssh:
        <<: *login
        address: ${w2}
