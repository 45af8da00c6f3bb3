#!/bin/sh
# Usage: create.sh SSH_OPTIONS TREE FIRST CONTROLLERS WORKERS
# A kubeadm cluster as one would script it: all at once where kubeadm allows, with no check and no record.
# shellcheck disable=SC2086,SC2034
set -eu
options=$1 tree=$2 first=$3 controllers=$4 workers=$5
ignore=--ignore-preflight-errors=SystemVerification

install() {
	tar -C "$tree" -c . | on "$1" tar -C / -x --no-overwrite-dir
	on "$1" sh -e <<-'SCRIPT'
		sysctl -q net.ipv4.ip_forward=1
		systemctl daemon-reload
		systemctl enable containerd kubelet
		systemctl start containerd
		for image in /etc/kubernetes/images/*; do ctr -n k8s.io images import "$image"; done
	SCRIPT
}

join_worker() { on "$1" $join $ignore; }

together "$first $controllers $workers" install
said=$(on "$first" kubeadm init --config /etc/kubeadm.yaml --upload-certs --skip-phases addon $ignore)
key=$(printf '%s\n' "$said" | sed -n 's/.*--certificate-key //p')
join=$(on "$first" kubeadm token create --print-join-command)
for controller in $controllers; do
	on "$controller" $join --control-plane --certificate-key "$key" $ignore
done
together "$workers" join_worker
on "$first" kubectl --kubeconfig /etc/kubernetes/admin.conf wait --for condition=Ready --timeout 5m node --all
