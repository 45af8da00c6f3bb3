# shellcheck shell=sh disable=SC2034,SC2086,SC2317
# How a probe finds and reads kubeadm. Nothing here writes.

detect_upstream() {
	command -v kubelet >/dev/null || [ -f /etc/kubernetes/kubelet.conf ] || [ -d /var/lib/etcd/member ]
}

use_upstream() {
	etc=/etc/kubernetes pki=/etc/kubernetes/pki
	binary=$(command -v kubelet)
	units='kubelet containerd' data_dir=/var/lib/kubelet
	ca_file=$pki/ca.crt kubelet_certificate=$data_dir/pki/kubelet-client-current.pem
	peer=$pki/etcd/peer peer_ca=$pki/etcd/ca.crt
	read_unit kubelet
	joining=$etc/cargoship-joining
	controller='' datastore='' joined='' etcd_dir=/var/lib/etcd etcd_host=127.0.0.1
	[ ! -f $etc/manifests/kube-apiserver.yaml ] || controller=yes
	if [ -f $etc/manifests/etcd.yaml ]; then
		controller=yes
		etcd_dir=$(sed -n -e 's/^ *- --data-dir=//p' -e 's/^ *- --listen-client-urls=.*\[::1\].*/::1/p' $etc/manifests/etcd.yaml)
		case $etcd_dir in *::1*) etcd_host='[::1]' etcd_dir=$(printf '%s\n' "$etcd_dir" | grep -vx ::1) ;; esac
	fi
	# A node without kubeadm's etcd authority may host some other etcd.
	if [ -d "$etcd_dir/member" ] && { [ -f $pki/etcd/ca.crt ] || [ ! -f $etc/kubelet.conf ]; }; then
		datastore=etcd controller=yes
	fi
	[ ! -f $etc/kubelet.conf ] || [ -f $joining ] || joined=yes

	run_kubectl() { kubectl --cache-dir /dev/null "$@"; }
	# kube asks this host's own API server, since admin.conf names the load balancer.
	kube() {
		run_kubectl --kubeconfig $etc/admin.conf --server "$(sed -n 's/^ *server: //p' $etc/scheduler.conf)" \
			--tls-server-name kubernetes "$@"
	}
	etcd_call() {
		printf '%s' "$2" | http_client --server "https://$etcd_host:2379" --certificate-authority $pki/etcd/ca.crt \
			--client-certificate $pki/etcd/healthcheck-client.crt --client-key $pki/etcd/healthcheck-client.key \
			create --raw "/v3/$1" -f -
	}
	etcd_members() { etcd_call cluster/member/list '{}'; }
	# Only those that kubeadm renews. The kubelet renews its own.
	with_leaf_certificates() {
		[ -z "$controller" ] || for name in apiserver apiserver-kubelet-client apiserver-etcd-client front-proxy-client \
			etcd/server etcd/peer etcd/healthcheck-client; do
			set -- "$@" $pki/$name.crt
		done
		"$@"
	}
	with_config_files() { "$@" $data_dir/config.yaml $etc/kubelet.conf $etc/manifests/kube-*.yaml $etc/manifests/etcd.yaml; }
	probe_networks() {
		section networks
		for file in /etc/cni/net.d/*.conf /etc/cni/net.d/*.conflist /etc/cni/net.d/*.json; do [ ! -f "$file" ] || echo "$file"; done
	}
	probe_original() {
		[ -n "$controller" ] && [ ! -f /var/lib/cargoship/found/kubeadm.yaml ] || return 0
		section stored
		kube --request-timeout=4s -n kube-system get configmap kubeadm-config kubelet-config \
			-o 'jsonpath={range .items[*]}---{"\n"}{.data.ClusterConfiguration}{.data.kubelet}{"\n"}{end}'
	}
}
