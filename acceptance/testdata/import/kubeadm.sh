#!/bin/sh
# Usage: kubeadm.sh server|agent NODE BALANCER SECRET
# Makes a node with plain kubeadm commands. The programs are in place, and the images are in /var/images.
set -eu
role=$1 node=$2 balancer=$3 token=import.$4

echo 'KUBELET_EXTRA_ARGS="--max-pods=77"' >/etc/default/kubelet
systemctl daemon-reload
systemctl enable --now containerd
systemctl enable kubelet
for archive in /var/images/*; do
	ctr -n k8s.io images import "$archive"
done
rm -r /var/images

if [ "$role" = agent ]; then
	exec timeout 300 kubeadm join "$balancer:6443" --node-name "$node" --token "$token" \
		--discovery-token-unsafe-skip-ca-verification --ignore-preflight-errors SystemVerification
fi

# apiServer and networking are this cluster's own. The rest is what the lab's package asks for too.
cat >/root/cluster.yaml <<END
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
bootstrapTokens: [{token: $token}]
nodeRegistration: {name: $node, ignorePreflightErrors: [SystemVerification]}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: $(kubeadm version -o short)
controlPlaneEndpoint: $balancer:6443
networking: {serviceSubnet: 10.77.0.0/16, podSubnet: 10.244.0.0/16}
apiServer:
  extraArgs:
    - {name: event-ttl, value: 3h}
    - {name: max-requests-inflight, value: "321"}
    - {name: service-node-port-range, value: 20000-22767}
dns: {disabled: true}
proxy: {disabled: true}
etcd:
  local:
    extraArgs:
      - {name: heartbeat-interval, value: "250"}
      - {name: election-timeout, value: "2500"}
      - {name: unsafe-no-fsync, value: "true"}
controllerManager:
  extraArgs: &election
    - {name: leader-elect-lease-duration, value: 40s}
    - {name: leader-elect-renew-deadline, value: 30s}
    - {name: leader-elect-retry-period, value: 3s}
scheduler:
  extraArgs: *election
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
failSwapOn: false
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 0%, nodefs.available: 0%, nodefs.inodesFree: 0%, imagefs.available: 0%, imagefs.inodesFree: 0%}
END
kubeadm init --config /root/cluster.yaml
rm /root/cluster.yaml
