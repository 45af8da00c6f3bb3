# shellcheck shell=sh disable=SC2154,SC2086
# What is done to a kubeadm host that has joined.

patches=/etc/kubernetes/cargoship-patches
components='etcd kube-apiserver kube-controller-manager kube-scheduler'

# The kubelet must run while kubeadm replaces the control plane.
pause_engine() { :; }

journal() {
	unit_journal
	[ -z "$controller" ] || kube --request-timeout=2s get --raw /readyz >/dev/null 2>&1 ||
		for log in /var/log/pods/kube-system_kube-apiserver-*/*/*.log; do tail -n 3 "$log" | cut -c1-400; done
}

# snapshot takes the node's name.
snapshot() {
	saved=$etcd_dir/cargoship-snapshot.db
	trap 'rm -rf "$saved" "$saved.part" $unchecked' EXIT
	rm -rf "$saved" $unchecked
	kube -n kube-system exec "etcd-$1" -- etcdctl --cacert $pki/etcd/ca.crt --cert $pki/etcd/healthcheck-client.crt \
		--key $pki/etcd/healthcheck-client.key snapshot save "$saved"
	[ -f "$saved" ] || no_snapshot "etcdctl wrote nothing to $etcd_dir"
	mv "$saved" $unchecked
	sync $unchecked
	is_whole $unchecked || no_snapshot "the file that etcdctl wrote to $etcd_dir is incomplete"
	keep_snapshot .db
}

# kubeadm takes no snapshots of its own.
engine_snapshots() { :; }

asked() { case $2 in *"$1"*) ;; *) return 1 ;; esac }

# await_server takes an API URL, and the seconds to wait until the kubelet could
# use it. A worker may have no kubectl to ask with.
await_server() {
	command -v kubectl >/dev/null || return 0
	deadline=$(($(date +%s) + $2))
	wait_until "its kubelet gets no answer from $1. Check that load_balancer reaches the controllers from this host, and apply again" \
		run_kubectl --kubeconfig $etc/kubelet.conf --server "$1" --request-timeout=4s get --raw /version
}

point_at_balancer() {
	await_server "$1" "$2"
	point_at "$1" kubelet
}

# Both restart functions take the node's name, the version to upgrade to if
# any, preflight checks to ignore, extra things to do, and seconds to wait.
restart_worker() {
	# kubeadm asks only once, and a load balancer may not have noticed yet that its controllers are back.
	if [ -n "$2" ] || asked configure "$4"; then
		await_server "$(sed -n 's/^ *server: //p' $etc/kubelet.conf)" "$5"
	fi
	restart_runtime
	note_runtime "$1"
	if [ -n "$2" ]; then
		kubeadm upgrade node --patches $patches --ignore-preflight-errors "$3"
	elif asked configure "$4"; then
		kubeadm upgrade node phase kubelet-config --patches $patches
	fi
	systemctl reset-failed kubelet || :
	systemctl restart kubelet
}

restart_controller() {
	node=$1 deadline=$(($(date +%s) + $5))
	restart_runtime
	note_runtime "$1"
	! asked configure "$4" || reissue_serving_certificate
	[ -z "$2" ] || upgrade_control_plane "$2" "$3"
	! asked renew "$4" || kubeadm certs renew all

	for component in $components; do
		running_container $component >"$run_dir/$component.was"
		cp $etc/manifests/$component.yaml "$run_dir/$component.yaml" 2>/dev/null || : >"$run_dir/$component.yaml"
	done
	if asked configure "$4"; then
		! asked etcd "$4" || kubeadm init phase etcd local --config $config
		kubeadm init phase control-plane all --config $config
		kubeadm init phase kubelet-start --config $config
	else
		systemctl restart kubelet
	fi
	for component in $components; do
		was=$(cat "$run_dir/$component.was")
		if [ "$(cksum <$etc/manifests/$component.yaml)" = "$(cksum <"$run_dir/$component.yaml")" ]; then
			asked renew "$4" || continue
			ctr -n k8s.io tasks kill -s KILL "$was" || :
		fi
		wait_until "$component was not restarted" replaced $component "$was"
	done
	[ -z "$2" ] || wait_until "the new kubelet has not taken over the control plane, or the API server cannot reach it" taken_over
	wait_until "the API server is not ready" kube --request-timeout=4s get --raw /readyz
	# Only now, so that a configuration that does not work never reaches other nodes.
	! asked configure "$4" || upload_config $config
	! asked configure "$4" || mark_controller
}

# A Node that its kubelet has registered again lacks what kubeadm put on the first.
note_runtime() {
	[ -f "$data_dir/instance-config.yaml" ] ||
		run_kubectl --kubeconfig $etc/kubelet.conf --request-timeout=5s annotate node "$1" "kubeadm.alpha.kubernetes.io/cri-socket=unix://$socket" || :
}

mark_controller() {
	wait_until "its Node is not registered" kube --request-timeout=4s get node "$node"
	kube get node "$node" --show-labels | grep -q node-role.kubernetes.io/control-plane || kubeadm init phase mark-control-plane --config $config
}

# Only a new certificate picks up new names. The API server reloads it.
reissue_serving_certificate() {
	for file in $pki/apiserver.crt $pki/apiserver.key; do [ ! -f $file ] || mv $file $file.old; done
	kubeadm init phase certs apiserver --config $config || {
		mv $pki/apiserver.crt.old $pki/apiserver.crt && mv $pki/apiserver.key.old $pki/apiserver.key
		exit 1
	}
	rm -f $pki/apiserver.crt.old $pki/apiserver.key.old
}

restart_runtime() {
	systemctl daemon-reload
	systemctl enable containerd kubelet
	systemctl restart containerd
}

# locally makes an admin kubeconfig that does not go through the load balancer,
# which may not have noticed yet that this API server is back.
locally() {
	sed "s|^\( *server: \).*|\1$(sed -n 's/^ *server: //p' $etc/scheduler.conf)|" $etc/admin.conf | write_private "$run_dir/admin.conf"
	trap 'rm -f "$run_dir/admin.conf"' EXIT
}

upload_config() {
	locally
	kubeadm init phase upload-config all --config "$1" --kubeconfig "$run_dir/admin.conf"
}

# The first controller upgrades the cluster's configuration, and the others follow it.
upgrade_control_plane() {
	systemctl start kubelet
	wait_until "the API server is not ready" kube --request-timeout=4s get --raw /readyz
	current=$(kube -n kube-system get configmap kubeadm-config -o 'jsonpath={.data.ClusterConfiguration}' | sed -n 's/^kubernetesVersion: //p')
	if [ "$current" = "$1" ]; then
		kubeadm upgrade node --patches $patches --ignore-preflight-errors "$2"
	else
		# kubeadm upgrades from what the cluster holds, so new settings go there first.
		sed "s/^kubernetesVersion: .*/kubernetesVersion: $current/" $config >"$run_dir/current.yaml"
		upload_config "$run_dir/current.yaml"
		kubeadm upgrade apply "$1" --yes --force --patches $patches --ignore-preflight-errors "$2"
	fi
	# Each upgrade leaves a whole copy of etcd's data here.
	rm -rf $etc/tmp/kubeadm-backup-etcd-*
}

running_container() { running_containers "$1" | sed -n 1p; }

running_containers() {
	tasks=$(ctr -n k8s.io tasks ls | grep RUNNING) || :
	for id in $(ctr -n k8s.io containers ls -q "labels.\"io.kubernetes.container.name\"==$1,labels.\"io.kubernetes.pod.name\"==$1-$node"); do
		case $tasks in *"$id"*) echo "$id" ;; esac
	done
}

# A kubelet of another version can hash the same manifests to other pods. It then
# replaces etcd and the API server a moment after it starts, while they look well.
taken_over() {
	pods=$(kube --request-timeout=4s get --raw "/api/v1/nodes/$node/proxy/pods") || return 1
	for component in $components; do
		ids=$(running_containers $component)
		[ -n "$ids" ] || return 1
		for id in $ids; do
			uid=$(ctr -n k8s.io containers info "$id" | sed -n 's/.*"io.kubernetes.pod.uid": "\([^"]*\)".*/\1/p')
			case $pods in *"\"uid\":\"$uid\""*) ;; *) return 1 ;; esac
		done
	done
}

# replaced is true once a new container has run for a moment: one with a bad flag exits at once.
replaced() {
	now=$(running_container "$1")
	[ -n "$now" ] && [ "$now" != "$2" ] && sleep 2 && [ "$(running_container "$1")" = "$now" ]
}

wait_until() {
	complaint=$1 && shift
	until "$@" >/dev/null 2>&1; do
		[ "$(date +%s)" -lt $deadline ] || fail "$complaint"
		sleep 0.5
	done
}
