# shellcheck shell=sh disable=SC2154,SC2086,SC2034
# What a backup and a restore do on a kubeadm controller.

key_files() {
	for name in ca.crt ca.key sa.key sa.pub front-proxy-ca.crt front-proxy-ca.key etcd/ca.crt etcd/ca.key; do echo "$pki/$name"; done
	pod_flag kube-apiserver encryption-provider-config
}

# pod_flag takes a static pod and a flag, and prints its value.
pod_flag() { [ ! -f $etc/manifests/$1.yaml ] || sed -n "s/^ *- --$2=//p" $etc/manifests/$1.yaml; }

datastore_paths() { echo "$etcd_dir/member"; }

halt_engine() {
	systemctl disable --now kubelet 2>&1
	systemctl start containerd
	patience=60
	wait_until "its control plane does not stop" kill_control_plane
}

# kill_control_plane is true once there is nothing left to kill.
kill_control_plane() {
	tasks=$(pod_runtime tasks ls) || return
	left=''
	for component in $components; do
		ids=$(pod_runtime containers ls -q "labels.\"io.kubernetes.container.name\"==$component,labels.\"io.kubernetes.pod.namespace\"==kube-system") || return
		for id in $ids; do
			! printf '%s\n' "$tasks" | grep -q "$id.*RUNNING" || { left=yes && pod_runtime tasks kill -s KILL "$id"; } || :
		done
	done
	[ -z "$left" ]
}

# find_etcd_tool sets $tool to etcdutl: the host's, or else that of etcd's image. In the images of 3.5, etcdctl does its work.
find_etcd_tool() {
	! tool=$(command -v etcdutl) || return 0
	systemctl start containerd
	if [ -f $etc/manifests/etcd.yaml ]; then
		image=$(sed -n 's/^ *image: //p' $etc/manifests/etcd.yaml)
	else
		image=$(kubeadm config images list --config $config | grep /etcd:)
	fi
	[ -n "$(pod_runtime images ls -q "name==$image")" ] || kubeadm config images pull --config $config >&2
	root=$run_dir/etcd-image
	trap 'pod_runtime images unmount --rm $root >/dev/null 2>&1 && rmdir $root || :' EXIT
	pod_runtime images unmount --rm $root >/dev/null 2>&1 || :
	private_dir $run_dir && mkdir -p $root
	pod_runtime images mount "$image" $root >/dev/null
	for tool in $root/usr/local/bin/etcdutl $root/usr/local/bin/etcdctl; do
		! "$tool" snapshot restore --help 2>&1 | grep -q -e --bump-revision || return 0
	done
	fail "$image has no etcdutl that can raise revisions. Put the etcdutl of that release in the host's PATH"
}

can_restore() {
	[ -f $etc/manifests/etcd.yaml ] || kubeadm init phase preflight --config $config >&2
	find_etcd_tool
}

# load_datastore takes a snapshot or a member's database, and a word if the configuration is new.
# The new token is a new cluster ID, by which etcd turns away every earlier member.
load_datastore() {
	if [ -n "$2" ] || [ ! -f $etc/manifests/etcd.yaml ]; then
		kubeadm init phase etcd local --config $config
		use_upstream
	fi
	find_etcd_tool
	revision=$("$tool" snapshot status -w json "$1" | sed -n 's/.*"revision":\([0-9]*\).*/\1/p')
	[ -n "$revision" ] || fail "$1 is not a database of etcd"
	name=$(pod_flag etcd name) url=$(pod_flag etcd initial-advertise-peer-urls) unchecked_source=true
	[ $(($(stat -L -c %s "$1") % 512)) != 32 ] || unchecked_source=false
	rm -rf "$etcd_dir/restoring"
	"$tool" snapshot restore "$1" --data-dir "$etcd_dir/restoring" --skip-hash-check=$unchecked_source \
		--name "$name" --initial-cluster "$name=$url" --initial-advertise-peer-urls "$url" \
		--initial-cluster-token "$(cat /proc/sys/kernel/random/uuid)" \
		--bump-revision $(($(restored_revision "$revision") - revision)) --mark-compacted
	sync -f "$etcd_dir/restoring"
	mv -T "$etcd_dir/restoring/member" "$etcd_dir/member"
	rm -rf "$etcd_dir/restoring"
}

# revive takes the node's name, the seed's address unless this is it, a word if the configuration is new, and the seconds to wait.
revive() {
	node=$1 patience=$4
	if [ -n "$2" ]; then
		[ -z "$3" ] || kubeadm init phase etcd local --config $config
		etcd_host=$2
		enlist
	fi
	if [ -n "$3" ]; then
		restart_runtime
		reissue_serving_certificate
		kubeadm init phase control-plane all --config $config
		kubeadm init phase kubelet-start --config $config
	else
		systemctl enable kubelet
		restart_kubelet
	fi
	[ -z "$2" ] || wait_until "its etcd member does not catch up" promoted
	wait_until "the API server is not ready" kube --request-timeout=4s get --raw /readyz
	grep -qF "\"$config\"" $home/record.json || return 0
	# The data has the configuration of its own time, which nodes would join with.
	[ -n "$2" ] || wait_until "the cluster did not take its configuration" upload_config $config
	mark_controller
}

# seed_members prints a line for each member that the seed knows.
seed_members() { listed=$(etcd_members) && printf '%s\n' "$listed" | tr -d ' \n' | tr '{' '\n' | grep '"peerURLs"'; }

own_member() { seed_members | grep -F "\"$(pod_flag etcd initial-advertise-peer-urls)\""; }

added() { own_member || { etcd_call cluster/member/add "{\"peerURLs\":[\"$url\"],\"isLearner\":true}" && own_member; }; }

# enlist has the seed expect this host as a learner, which costs it no quorum, and tells its etcd whom to ask.
enlist() {
	url=$(pod_flag etcd initial-advertise-peer-urls)
	wait_until "the etcd at $etcd_host does not take it as a member" added
	peers=$(seed_members | grep -vF "\"$url\"" | sed -n 's/.*"name":"\([^"]*\)".*"peerURLs":\["\([^"]*\)".*/\1=\2/p' | tr '\n' ,)
	sed -e '/^ *- --initial-cluster-state=/d' \
		-e "s|^\( *- --initial-cluster\)=.*|\1=$peers$(pod_flag etcd name)=$url\n\1-state=existing|" $etc/manifests/etcd.yaml | write_private $etc/etcd.yaml.joining
	mv -f $etc/etcd.yaml.joining $etc/manifests/etcd.yaml
}

promoted() {
	member=$(own_member) || return
	case $member in *'"isLearner":true'*) ;; *) return 0 ;; esac
	etcd_call cluster/member/promote "{$(printf '%s\n' "$member" | grep -o '"ID":"[0-9]*"')}"
}

# point_proxy takes the cluster's URL, which a rebuild may have changed.
point_proxy() {
	settings=$(system get --ignore-not-found -o yaml configmap/kube-proxy)
	case $settings$newline in "$newline" | *"server: $1"[!0-9]*) return 0 ;; esac
	printf '%s\n' "$settings" | sed "s|server: https://[^ \\\\]*|server: $1|" | system replace -f -
	[ -z "$(system get --ignore-not-found -o name daemonset/kube-proxy)" ] || system rollout restart daemonset/kube-proxy
}
