#!/bin/sh
# Usage: rke2-drop-ins.sh server|agent NODE BALANCER SECRET
# Configures and starts an RKE2 whose tarball is unpacked. No single file tells what is in effect.
set -eu
role=$1 node=$2 balancer=$3 token=server-$4

mkdir -p /etc/rancher/rke2/config.yaml.d
cd /etc/rancher/rke2
umask 077

cat >config.yaml <<END
# Written by hand.
token: $token
kubelet-arg:
  - max-pods=50
END
echo 'kubelet-arg: [max-pods=77]' >config.yaml.d/30-kubelet.yml

if [ "$role" = server ]; then
	cat >>config.yaml <<END
tls-san: $balancer
kube-apiserver-arg:
  - event-ttl=3h
END
	cat >config.yaml.d/10-network.yaml <<END
service-cidr: "10.77.0.0/16"
service-node-port-range: 20000-22767
END
	cat >config.yaml.d/20-api.yaml <<END
kube-apiserver-arg+:
  - max-requests-inflight=321
END
else
	echo "server: https://$balancer:9345" >>config.yaml
	cat >config.yaml.d/10-node.yaml <<END
node-name: $node
node-label: [tier=web]
node-taint: ["tier=web:PreferNoSchedule"]
END
fi

systemctl daemon-reload
timeout 300 systemctl enable --now "rke2-$role"
