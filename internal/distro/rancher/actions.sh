# shellcheck shell=sh disable=SC2154,SC2086
# What is done to a k3s or RKE2 host.

admin_kubeconfig() { cat $etc/$product.yaml; }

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
	start_unit "$1"
}

start_unit() {
	systemctl stop "$units"
	systemctl reset-failed "$units" 2>/dev/null || :
	deadline=$(($(date +%s) + $1))
	# Blocking costs nothing, where polling would compete with the engine that it waits for.
	timeout "$1" systemctl start "$units" 2>/dev/null || :
	until systemctl -q is-active "$units"; do
		restarts=$(systemctl show -p NRestarts --value "$units")
		[ "$restarts" -lt 5 ] && ! systemctl -q is-failed "$units" || fail "$units keeps failing"
		[ "$(date +%s)" -lt $deadline ] || fail "timed out after $1s: $units did not come up. Raise timeout if the host is just slow"
		sleep 1
	done
	[ "$product" = k3s ] || await_pods
}

# initialise makes the cluster's tokens, once.
initialise() {
	use_role server
	for name in token agent-token; do
		[ -s $etc/$name ] || od -An -v -tx1 -N32 /dev/urandom | tr -d ' \n' | write_private $etc/$name
	done
	start_engine "$1"
}

# join_tokens prints the server token and the agent token, which is the same unless one was set.
join_tokens() {
	token=$(cat "$data_dir/server/token")
	printf '%s\n' "$token"
	if [ -e "$data_dir/server/agent-token" ]; then cat "$data_dir/server/agent-token"; else printf '%s\n' "$token"; fi
}

keep_token() { printf %s "$2" | write_private "$etc/$1"; }

# join takes the seconds to wait, the role, the agent token and a server's token.
join() {
	use_role "$2"
	[ -n "$joined" ] || forget_cluster
	keep_token agent-token "$3"
	[ -z "$4" ] || keep_token token "$4"
	start_engine "$1"
}

stop_pods() {
	release_addresses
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
	# A host of k3s need have no iptables but the one that it carries.
	PATH=$PATH:$data_dir/data/current/bin:$data_dir/data/current/bin/aux
	clear_pod_network
}

# The engine is stopped while its files change, since it reads them at start.
pause_engine() { [ -z "$units" ] || systemctl stop "$units"; }

# The engine watches its images directory.
load_images() { :; }

# restart takes the seconds to wait and the role. A start renews the certificates that are due.
restart() {
	prepare "$2"
	[ "$2" = agent ] || restore_tokens
	start_engine "$1"
}

# late_pods are those of RKE2's static pods that can fail while its unit and the API look well.
late_pods='kube-scheduler kube-controller-manager kube-proxy'

await_pods() {
	steady=0 failing=0 before=
	while [ $steady -lt 3 ]; do
		sleep 1
		now='' down=''
		for pod in $late_pods; do now="$now $(pod_process "$pod")" || down=$pod; done
		if [ -z "$down" ] && [ "$now" = "${before:-$now}" ]; then steady=$((steady + 1)); else steady=0; fi
		before=$now
		if [ -n "$down" ] && rejects_flags "$down"; then failing=$((failing + 1)); fi
		[ $failing -lt 8 ] || fail "its $down keeps failing"
		[ "$(date +%s)" -lt $deadline ] || fail "timed out: its ${down:-static pods} did not stay up. Raise timeout if the host is just slow"
	done
}

# pod_process prints the process that runs a static pod with the flags of its manifest. A disabled one has no manifest.
pod_process() {
	[ -f "$data_dir/agent/pod-manifests/$1.yaml" ] || { echo none && return; }
	wanted=$(grep -oE -e "--[a-z][a-z0-9-]*=[^ \"'\\]*" "$data_dir/agent/pod-manifests/$1.yaml")
	# shellcheck disable=SC2013
	for process in $(grep -slx "$(printf %.15s "$1")" /proc/[0-9]*/comm); do
		flags=$(tr '\0' ' ' <"${process%/*}/cmdline") || continue
		printf '%s\n' "$wanted" | while read -r flag; do case $flags in *"$flag"*) ;; *) exit 1 ;; esac done && echo "$process" && return
	done
	return 1
}

rejects_flags() {
	log=$(recent_logs | grep -F "/$1/" | tail -n 1)
	# The controller manager also exits for as long as the API server is away.
	[ -n "$log" ] && tail -n 5 "$log" | grep -vE 'connection refused|unable to load configmap' | grep -qE 'Error: (unknown|invalid|bad flag)|"command failed"'
}

# restore_tokens puts back a server's token files from the engine's own copies, in their short form.
restore_tokens() {
	for name in token agent-token; do
		[ ! -s "$etc/$name" ] && [ -s "$data_dir/server/$name" ] && grep -qsF "$etc/$name" "$config_file" || continue
		token=$(cat "$data_dir/server/$name")
		keep_token $name "${token#K10*::*:}"
	done
}

derived_files() { :; }

# etcd_snapshot takes the seconds to wait, a verb and arguments. It asks the supervisor where the kubeconfig
# has the API, which bind-address moves. A timeout for S3 among its flags would void etcd-s3-config-secret.
etcd_snapshot() {
	seconds=$1 verb=$2 && shift 2
	timeout "$seconds" "$binary" etcd-snapshot "$verb" --data-dir "$data_dir" \
		--etcd-server "$(sed -n "s/^ *server: \(.*\):6443\$/\1:$supervisor/p" $etc/$product.yaml)" "$@"
}

# even_without_s3 is etcd_snapshot, which does nothing at all while its bucket is away.
even_without_s3() { etcd_snapshot 20 "$@" || { verb=$1 && shift && etcd_snapshot 60 "$verb" --etcd-s3=false "$@"; }; }

# saved_snapshots prints the paths of ours, wherever the engine is set to put them.
saved_snapshots() {
	listed=$(etcd_snapshot 60 ls --etcd-s3=false) || return
	printf '%s\n' "$listed" | sed -n 's|^cargoship-[^ ]*  *file://\(.*-[0-9][0-9]*\)  *[0-9][0-9]*  *[^ ]* *$|\1|p'
}

# snapshot takes the node's name, and prunes only what it has saved under that.
# The engine exits with 0 when etcd fails to write the file, so the file is what
# counts. It is not compressed, since a host has nothing to look into a zip with.
snapshot() {
	if [ "$datastore" = sqlite ]; then
		copy_database
		return
	fi
	snapshot_dirs | while IFS= read -r dir; do [ -d "$dir" ] || private_dir "$dir"; done
	earlier=$(saved_snapshots)
	# A restore raises the revision of the last compaction, which a new cluster has yet to have.
	etcd_call kv/compaction '{"revision": "1", "physical": true}' >/dev/null 2>&1 || :
	for way in 180 '3600 --etcd-s3=false'; do
		[ -z "$passing" ] || way='3600 --etcd-s3=false'
		etcd_snapshot "${way%% *}" save --name cargoship --etcd-snapshot-compress=false ${way#"${way%% *}"} || :
		saved=$(saved_snapshots | grep -vxF "${earlier:-/}" | tail -n 1)
		[ -z "$saved" ] || break
	done
	[ -n "$saved" ] || no_snapshot "$product etcd-snapshot save left no new file in its snapshot directory"
	if ! is_whole "$saved"; then
		even_without_s3 delete "${saved##*/}" || :
		no_snapshot "$saved was incomplete"
	fi
	if [ -n "$passing" ]; then
		rm -rf $unchecked
		ln "$saved" $unchecked || cp "$saved" $unchecked || rm -f $unchecked
		etcd_snapshot 60 delete --etcd-s3=false "${saved##*/}"
		keep_snapshot .db
		return
	fi
	echo "$saved" >$latest
	even_without_s3 ls | sed -n "s/^\(cargoship-$1-\([0-9][0-9]*\)\(\.zip\)\{0,1\}\) .*/\2 \1/p" | grep -v " ${saved##*/}\$" | sort -ru |
		tail -n +$snapshots_kept | while read -r _ name; do even_without_s3 delete "$name"; done
}

# snapshot_dirs prints those that the engine is set to use in place of its own. It does not make them.
snapshot_dirs() {
	{ printf '%s\n' "$unit_command" && with_config_files grep -hs '' || :; } | tr -d "\"'" |
		sed -n -e 's|^etcd-snapshot-dir: *\(/[^#]*[^# ]\).*|\1|p' -e 's|.*--etcd-snapshot-dir[=[:space:]][[:space:]]*\(/[^[:space:]]*\).*|\1|p'
}

# copy_database holds k3s still, so that the database and its log are of one moment.
copy_database() {
	rm -rf $unchecked && private_dir $unchecked
	trap 'systemctl kill --kill-who=main -s CONT "$units"; rm -rf $unchecked' EXIT
	systemctl kill --kill-who=main -s STOP "$units"
	for file in "$data_dir"/server/db/state.db* "$data_dir/server/token"; do
		cp -pL "$file" $unchecked
		same_content "$file" "$unchecked/${file##*/}" || no_snapshot "the copy of $file in $home is incomplete"
	done
	systemctl kill --kill-who=main -s CONT "$units"
	[ "$(head -c 15 $unchecked/state.db)" = 'SQLite format 3' ] || no_snapshot "$data_dir/server/db/state.db is not a database"
	sync -d $unchecked/*
	keep_snapshot ''
}

# engine_snapshots takes the directories in the host's record, which outlasts the
# engine's configuration. A directory of the user's choice may hold other things,
# so only names of the engine's making count there.
engine_snapshots() {
	for dir in "$data_dir/server/db" "$@"; do
		case $dir in */server/db) printf '%s\n' "$dir"/snapshots/* ;; esac
	done
	snapshot_dirs | while IFS= read -r dir; do
		printf '%s\n' "${dir%/}"/* | grep -E -e '-[0-9]{9,}(\.zip)?$' || :
	done
}

# A name cannot be used again until its password has gone, which lags the Node.
delete_node() {
	kube delete node --ignore-not-found --timeout=30s -- "$1"
	kube -n kube-system delete secret --ignore-not-found -- "$1.node-password.$product"
}
