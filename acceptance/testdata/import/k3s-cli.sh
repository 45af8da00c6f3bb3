#!/bin/sh
# Usage: k3s-cli.sh server|agent NODE BALANCER SECRET
# Writes the engine's files as the cargoship CLI does for inventory.yaml and a package with cli-engine.yaml and
# policies.yaml, and starts it. The package's own files are in place.
set -eu
role=$1 node=$2 balancer=$3 secret=$4
etc=/etc/rancher/k3s data=/var/lib/rancher/k3s
address=$(ip -4 -o address show scope global | sed -n '1s/.* inet \([0-9.]*\).*/\1/p')

mkdir -p $etc
[ "$role" = agent ] || mkdir -p $data/server/manifests
umask 077

printf %s "agent-$secret" >$etc/agent-token
cat >$etc/registries.yaml <<END
---
mirrors:
  "registry.cargoship.test":
    endpoint:
      - https://mirror.cargoship.test:5000
END
chmod 640 $etc/registries.yaml

if [ "$role" = agent ]; then
	cat >$etc/config.yaml <<END
---
data-dir: $data
kubelet-arg:
  - max-pods=77
node-ip:
  - $address
node-label:
  - tier=web
node-name: $node
node-taint:
  - tier=web:PreferNoSchedule
server: https://$balancer:6443
token-file: $etc/agent-token
END
	echo 'Managed by the platform team.' >/etc/motd
else
	printf %s "server-$secret" >$etc/token
	# The CLI writes both policy files, but on k3s nothing names them, so neither is in force.
	cat >$etc/config.yaml <<END
---
agent-token-file: $etc/agent-token
data-dir: $data
kube-apiserver-arg:
  - event-ttl=3h
  - max-requests-inflight=321
kubelet-arg:
  - max-pods=77
node-ip:
  - $address
node-name: $node
service-cidr: 10.77.0.0/16
service-node-port-range: 20000-22767
tls-san:
  - $balancer
  - $node
token-file: $etc/token
END
	cat >$etc/audit.yaml <<END
---
apiVersion: audit.k8s.io/v1
kind: Policy
rules:
  - level: Metadata
END
	cat >$etc/pss.yaml <<END
---
apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins:
  - configuration:
      apiVersion: pod-security.admission.config.k8s.io/v1
      defaults:
        enforce: restricted
      kind: PodSecurityConfiguration
    name: PodSecurity
END
	cat >$data/server/manifests/coredns-config.yaml <<END
---
apiVersion: helm.cattle.io/v1
kind: HelmChartConfig
metadata:
  name: coredns
  namespace: kube-system
spec:
  valuesContent: |
    replicas: 1
END
fi

systemctl daemon-reload
timeout 300 systemctl enable --now "k3s-$role"
