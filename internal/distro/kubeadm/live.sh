# shellcheck shell=sh disable=SC2154,SC2086
# What is done to a kubeadm host that has joined.

patches=/etc/kubernetes/cargoship-patches
components='etcd kube-apiserver kube-controller-manager kube-scheduler'

# The kubelet must run while kubeadm replaces the control plane. Anything may restart
# it once its program is new, so a flag that 1.35 rejects goes first. The file
# must keep one, or kubeadm cannot read it.
pause_engine() {
	! grep -qs -e --pod-infra-container-image $data_dir/kubeadm-flags.env ||
		sed -i -E -e 's/ ?--pod-infra-container-image=[^ "]*//' -e "s|=\" *\"|=\"--root-dir=$data_dir\"|" -e 's/=" /="/' $data_dir/kubeadm-flags.env
}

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
	kube -n kube-system exec "etcd-$1" -- etcdctl --endpoints "https://$etcd_host:2379" --cacert $pki/etcd/ca.crt --cert $pki/etcd/healthcheck-client.crt \
		--key $pki/etcd/healthcheck-client.key snapshot save "$saved"
	[ -f "$saved" ] || no_snapshot "etcdctl wrote nothing to $etcd_dir"
	mv "$saved" $unchecked
	sync -d $unchecked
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
	patience=$2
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
	patience=$5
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
	restart_kubelet
	await_kubelet
}

restart_kubelet() {
	systemctl reset-failed kubelet || :
	systemctl restart kubelet
}

# A kubelet with a bad setting can get as far as renewing its lease before it exits.
await_kubelet() { wait_until "the kubelet does not stay up" kubelet_steady; }

kubelet_steady() {
	if [ "$(systemctl show -p NRestarts --value kubelet)" -ge 3 ] || systemctl -q is-failed kubelet; then hopeless='the kubelet keeps failing'; fi
	systemctl -q is-active kubelet || return
	read -r uptime _ </proc/uptime
	pid=$(systemctl show -p MainPID --value kubelet) && began=$(cut -d' ' -f22 "/proc/$pid/stat") &&
		[ $((${uptime%.*} - began / 100)) -ge 4 ]
}

# derived_files are those that kubeadm makes from ours.
derived_files() {
	printf '%s\n' "$data_dir/config.yaml" "$data_dir/kubeadm-flags.env"
	[ -n "$controller" ] || return 0
	printf '%s\n' $pki/apiserver.crt $pki/apiserver.key
	for component in $components; do echo "$etc/manifests/$component.yaml"; done
}

# roll_back takes the node's name and the seconds to wait.
roll_back() {
	node=$1 patience=$2
	restart_runtime
	restart_kubelet
	await_kubelet
	[ -n "$controller" ] || return 0
	wait_until "the control plane is not running" runs_all
	wait_until "the API server is not ready" kube --request-timeout=4s get --raw /readyz
	! grep -qF "\"$config\"" $home/record.json || wait_until "the cluster did not take its configuration back" upload_config $config
}

runs_all() { for component in $components; do replaced $component '' 0 || return; done; }

drop_scratch() { rm -f $run_dir/admin.conf $run_dir/current.yaml && for component in $components; do rm -f $run_dir/$component.was $run_dir/$component.yaml; done; }

# The file "upgraded" stays, and spares a run that resumes this one the minutes of another upgrade.
restart_controller() {
	node=$1 patience=$5
	trap drop_scratch EXIT
	asked resume "$4" || rm -f $run_dir/upgraded
	restart_runtime
	note_runtime "$1"
	! asked configure "$4" || reissue_serving_certificate
	[ "$2" = "$(cat $run_dir/upgraded 2>/dev/null)" ] || [ -z "$2" ] || upgrade_control_plane "$2" "$3"
	! asked renew "$4" || kubeadm certs renew all

	for component in $components; do
		running_container $component >"$run_dir/$component.was"
		# The pod of a manifest that had gone may run on, and be the one that is wanted.
		cp $etc/manifests/$component.yaml "$run_dir/$component.yaml" 2>/dev/null || { : >"$run_dir/$component.yaml" && : >"$run_dir/$component.was"; }
	done
	earlier_logs=$(printf '%s\n' /var/log/pods/kube-system_*/*/*.log)
	systemctl reset-failed kubelet || :
	if asked configure "$4"; then
		! asked etcd "$4" || kubeadm init phase etcd local --config $config
		kubeadm init phase control-plane all --config $config
		kubeadm init phase kubelet-start --config $config
	else
		restart_kubelet
	fi
	await_kubelet
	for component in $components; do
		was=$(cat "$run_dir/$component.was")
		if same_content $etc/manifests/$component.yaml "$run_dir/$component.yaml"; then
			asked renew "$4" || continue
			pod_runtime tasks kill -s KILL "$was" || :
		fi
		wait_until "$component was not restarted" watching $component replaced $component "$was" 2
	done
	[ -z "$2" ] || wait_until "the new kubelet has not taken over the control plane, or the API server cannot reach it" taken_over
	wait_until "the API server is not ready" watching kube-apiserver kube --request-timeout=4s get --raw /readyz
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
	kube --request-timeout=30s get node "$node" --show-labels | grep -q node-role.kubernetes.io/control-plane || kubeadm init phase mark-control-plane --config $config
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
	trap drop_scratch EXIT
}

upload_config() {
	locally
	kubeadm init phase upload-config all --config "$1" --kubeconfig "$run_dir/admin.conf"
}

# The first controller upgrades the cluster's configuration, and the others follow it.
upgrade_control_plane() {
	systemctl start kubelet
	wait_until "the API server is not ready" kube --request-timeout=4s get --raw /readyz
	# kubeadm goes through the virtual IP, which follows a few seconds behind.
	[ ! -d $home/prepared/virtual_ip ] || await_server "$(sed -n 's/^ *server: //p' $etc/admin.conf)" "$patience"
	current=$(kube --request-timeout=30s -n kube-system get configmap kubeadm-config -o 'jsonpath={.data.ClusterConfiguration}' | sed -n 's/^kubernetesVersion: //p')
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
	echo "$1" >$run_dir/upgraded
	settle_add_ons
}

# A runtime that hangs must not outlast a wait.
pod_runtime() { timeout 30 ctr -n k8s.io "$@"; }

running_container() { running_containers "$1" | sed -n 1p; }

running_containers() {
	tasks=$(pod_runtime tasks ls | grep RUNNING) || :
	for id in $(pod_runtime containers ls -q "labels.\"io.kubernetes.container.name\"==$1,labels.\"io.kubernetes.pod.name\"==$1-$node"); do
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
			uid=$(pod_runtime containers info "$id" | sed -n 's/.*"io.kubernetes.pod.uid": "\([^"]*\)".*/\1/p')
			case $pods in *"\"uid\":\"$uid\""*) ;; *) return 1 ;; esac
		done
	done
}

# replaced is true once a new container has run for so many seconds: one with a bad flag exits at once.
replaced() {
	now=$(running_container "$1")
	[ -n "$now" ] && [ "$now" != "$2" ] && sleep "$3" && [ "$(running_container "$1")" = "$now" ]
}

# watching takes a component and a test, and gives up on that test once the component has
# exited over its flags. One with a new manifest is also given up at its fourth exit.
watching() {
	watched=$1 && shift
	! "$@" || return 0
	log=$(recent_logs | grep -F "/$watched/" | grep -vxF "$earlier_logs" | tail -n 1)
	[ -n "$log" ] && [ -z "$(running_container "$watched")" ] || return 1
	attempt=${log##*/}
	if { head -n 5 "$log" && tail -n 5 "$log"; } | grep -qE ' F (Error: (unknown|invalid|bad flag)|flag provided but not defined|invalid value)' ||
		{ [ "${attempt%.log}" -ge 3 ] && ! same_content "$etc/manifests/$watched.yaml" "$run_dir/$watched.yaml"; }; then
		hopeless="$watched keeps failing"
	fi
	return 1
}

# wait_until takes a complaint and a test, which may set $hopeless. Each wait has the whole of $patience.
wait_until() {
	complaint=$1 hopeless='' deadline=$(($(date +%s) + patience))
	shift
	until "$@" >/dev/null 2>&1; do
		[ -z "$hopeless" ] || fail "$hopeless"
		[ "$(date +%s)" -lt $deadline ] || fail "timed out after ${patience}s: $complaint. Raise timeout if the host is just slow"
		sleep 0.5
	done
}
