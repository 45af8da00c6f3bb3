# shellcheck shell=sh disable=SC2154,SC2086
# What is done to a k3s or RKE2 host.

admin_kubeconfig() { cat $etc/$product.yaml; }

# remove_member takes a member's ID and its node's name. The engine's own way
# is an annotation, which does nothing for a member that has no Node.
remove_member() {
	if kube annotate --overwrite node "$2" "etcd.$product.cattle.io/remove=true"; then
		for _ in 1 2 3 4 5 6 7 8 9 10; do
			sleep 1
			! members=$(etcd_members) || case $members in *"$1"*) ;; *) return 0 ;; esac
		done
	fi
	etcd_call cluster/member/remove "{\"ID\":\"$1\"}"
}

# engine_files prints what the usual installers leave outside the engine's directories.
engine_files() {
	for side in server agent; do
		rancher_unit $side
		read_unit "$units"
		for file in $unit_files $env_files; do
			case $file in *"$product"*) echo "$file" ;; esac
		done
	done
	echo "$config_file"
	[ -n "$binary" ] || return 0
	printf '%s\n' "$binary" "$binary"*-killall.sh "$binary"*-uninstall.sh
	for name in kubectl crictl ctr; do
		[ "$(readlink -f "${binary%/*}/$name")" != "$binary" ] || echo "${binary%/*}/$name"
	done
}

use_role() {
	rancher_unit "$1"
	[ -n "$units" ] || fail "the package installs no systemd unit for a $product $1, such as $product-$1.service"
}

prepare() {
	systemctl daemon-reload
	use_role "$1"
}

# start_engine takes the seconds to wait. A start blocks for ever on a wrong
# address or token, and one that fails is retried by systemd and may yet work.
start_engine() {
	systemctl enable "$units" 2>&1
	systemctl stop "$units"
	systemctl reset-failed "$units" 2>/dev/null || :
	deadline=$(($(date +%s) + $1))
	# Blocking costs nothing, where polling would compete with the engine that it waits for.
	timeout "$1" systemctl start "$units" 2>/dev/null || :
	until systemctl -q is-active "$units"; do
		restarts=$(systemctl show -p NRestarts --value "$units")
		[ "$restarts" -lt 5 ] && ! systemctl -q is-failed "$units" || fail "$units keeps failing"
		[ "$(date +%s)" -lt $deadline ] || fail "$units did not come up within $1 seconds"
		sleep 1
	done
}

# initialise makes the cluster's tokens, once.
initialise() {
	use_role server
	for name in token agent-token; do
		[ -s $etc/$name ] || od -An -v -tx1 -N32 /dev/urandom | tr -d ' \n' | write_private $etc/$name
	done
	start_engine "$1"
}

# join_token prints a token in the long form, which makes a joiner check the CA.
join_token() { cat "$data_dir/server/$1"; }

# join takes the seconds to wait, the role, the agent token and a server's token.
join() {
	use_role "$2"
	[ -n "$joined" ] || forget_cluster
	printf %s "$3" | write_private $etc/agent-token
	[ -z "$4" ] || printf %s "$4" | write_private $etc/token
	start_engine "$1"
}

stop_pods() {
	for script in "${binary%/*}/$product-killall.sh" "/usr/local/bin/$product-killall.sh"; do
		[ -x "$script" ] || continue
		K3S_DATA_DIR=$data_dir RKE2_DATA_DIR=$data_dir "$script" || :
		break
	done
	kill_containers /run/k3s/containerd/containerd.sock
	unmount /run/k3s/ /var/lib/kubelet/pods/ /var/lib/kubelet/plugins/
	rm -f "$data_dir"/agent/pod-manifests/etcd.yaml "$data_dir"/agent/pod-manifests/kube-*.yaml
}

# forget_cluster drops what an earlier attempt left, and keeps the installation.
forget_cluster() {
	[ -d /etc/rancher/node ] || [ -d "$data_dir/server/tls" ] || return 0
	systemctl stop "$units"
	stop_pods
	wipe /etc/rancher/node "$data_dir/server/db" "$tls" "$data_dir/server/cred" "$data_dir/agent/etc"
	rm -f "$data_dir"/server/*token "$data_dir"/agent/*.crt "$data_dir"/agent/*.key "$data_dir"/agent/*.kubeconfig
}

stop_engine() {
	for side in agent server; do
		rancher_unit $side
		[ -n "$units" ] || continue
		systemctl disable --now "$units" 2>/dev/null || :
		# KillMode=process leaves the unit's other processes.
		systemctl kill -s KILL "$units" 2>/dev/null || :
	done
	stop_pods
	clear_pod_network
}

# The engine is stopped while its files change, since it reads them at start.
pause_engine() { [ -z "$units" ] || systemctl stop "$units"; }

# The engine watches its images directory.
load_images() { :; }

# restart takes the seconds to wait and the role. A start renews the certificates that are due.
restart() {
	prepare "$2"
	start_engine "$1"
}

# snapshot takes the node's name, and prunes only what it has saved under that.
snapshot() {
	if [ "$datastore" = sqlite ]; then
		copy_database
		return
	fi
	"$binary" etcd-snapshot save --data-dir "$data_dir" --name cargoship
	"$binary" etcd-snapshot ls --data-dir "$data_dir" | sed -n "s/^\(cargoship-$1-\([0-9][0-9]*\)[^ -]*\) .*/\2 \1/p" | sort -ru | tail -n +$((snapshots_kept + 1)) |
		while read -r _ name; do "$binary" etcd-snapshot delete --data-dir "$data_dir" "$name"; done
}

# copy_database holds k3s still, so that the database and its log are of one moment.
copy_database() {
	copy=$home/snapshot.part
	rm -rf $copy && private_dir $copy
	trap 'systemctl kill --kill-who=main -s CONT "$units"; rm -rf $copy' EXIT
	systemctl kill --kill-who=main -s STOP "$units"
	cp -a "$data_dir"/server/db/state.db* "$data_dir/server/token" $copy
	keep_snapshot $copy ''
}

# A name cannot be used again until its password has gone, which lags the Node.
delete_node() {
	kube delete node --ignore-not-found --timeout=30s -- "$1"
	kube -n kube-system delete secret --ignore-not-found -- "$1.node-password.$product"
}
