#!/bin/sh
# Usage: recovery.sh SSH_OPTIONS SNAPSHOT ETCDUTL FIRST CONTROLLERS WORKERS
# A rollback as one would script it, from a snapshot in clear, with no check and no record.
# shellcheck disable=SC2086,SC2034
set -eu
options=$1 snapshot=$2 etcdutl=$3 first=$4 controllers=$5 workers=$6
kubectl='kubectl --kubeconfig /etc/kubernetes/admin.conf --request-timeout 5s'
pki=/etc/kubernetes/pki/etcd

halt() { on "$1" 'systemctl stop kubelet; pkill -9 -x "etcd|kube-apiserver|kube-scheduler|kube-controller"; mv /var/lib/etcd/member /var/lib/etcd.old.$$'; }
serves() { on "$1" "until $kubectl --server https://$1:6443 get --raw /readyz; do sleep 0.5; done"; }
etcd() {
	on "$first" "until echo '$2' | kubectl --kubeconfig /dev/null --server https://127.0.0.1:2379 --certificate-authority $pki/ca.crt \
		--client-certificate $pki/peer.crt --client-key $pki/peer.key create --raw /v3/cluster/member/$1 -f -; do sleep 0.5; done"
}
restart() { on "$1" systemctl restart kubelet; }

on "$first" 'cat >/root/snapshot.db' <"$snapshot"
on "$first" 'install /dev/stdin /root/etcdutl' <"$etcdutl"
together "$first $controllers" halt
members=$(on "$first" hostname)=https://$first:2380
on "$first" "/root/etcdutl snapshot restore /root/snapshot.db --data-dir /root/restored --name ${members%%=*} --initial-cluster $members \
	--initial-advertise-peer-urls https://$first:2380 --bump-revision 1000000000 --mark-compacted
	mv /root/restored/member /var/lib/etcd/; rmdir /root/restored; systemctl start kubelet"
serves "$first"
for controller in $controllers; do
	id=$(etcd add "{\"peerURLs\": [\"https://$controller:2380\"], \"isLearner\": true}" | sed 's/.*"member":{"ID":"\([0-9]*\)".*/\1/')
	members=$members,$(on "$controller" hostname)=https://$controller:2380
	on "$controller" "sed -i 's|--initial-cluster=.*|--initial-cluster=$members|' /etc/kubernetes/manifests/etcd.yaml; systemctl start kubelet"
	etcd promote "{\"ID\": \"$id\"}"
	serves "$controller"
done
since=$(date -u +%Y-%m-%dT%H:%M:%S)
together "$workers" restart
# The snapshot has every Node as Ready, so only a new lease shows that one is back.
on "$first" "until [ \"\$({ echo $since; $kubectl -n kube-node-lease get leases --no-headers -o custom-columns=:.spec.renewTime; } | sort | head -n 1)\" = $since ]; do sleep 0.5; done"
on "$first" $kubectl wait --for condition=Ready --timeout 5m node --all
