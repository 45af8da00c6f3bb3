# shellcheck shell=sh disable=SC2154,SC2086
# What is done to a kubeadm host.

config=/etc/kubernetes/cargoship-kubeadm.yaml
[ -f $config ] || config=/etc/kubernetes/kubeadm-config.yaml
# kubeadm would copy a login's proxy into the static pods.
kubeadm() { (unset HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy && exec kubeadm "$@"); }

socket=/run/containerd/containerd.sock

admin_kubeconfig() { cat $etc/admin.conf; }

# engine_files prints what an install leaves outside the engine's directories.
# The container runtime may serve others, and stays.
engine_files() {
	for file in $unit_files $env_files; do
		case $file in *kubelet*) echo "$file" ;; esac
	done
	unset -f kubeadm
	for name in kubelet kubeadm kubectl; do command -v $name || :; done
}

# prepare takes the image archives to load.
prepare() {
	# The control plane would make this, and it would outlive an uninstall.
	make_dir /etc/ssl/certs
	if grep -qF /etc/containerd/certs.d/ $home/record.json && ! grep -qF /etc/containerd/certs.d /etc/containerd/config.toml; then
		fail 'registries has no effect unless the packaged containerd configuration sets config_path = "/etc/containerd/certs.d"'
	fi
	restart_runtime
	load_images "$@"
}

# load_images takes placed archives. An image whose archive has gone may be collected again.
load_images() {
	import_images "$@"
	[ $# != 0 ] || return 0
	packaged=$(sed -n 's/.*"path": "\(.*\.tar\)".*/\1/p' $home/record.json | while read -r archive; do [ ! -f "$archive" ] || images_in "$archive"; done)
	for image in $(ctr -n k8s.io images ls -q 'labels.cargoship==packaged'); do
		printf '%s\n' "$packaged" | grep -qxF "$image" || ctr -n k8s.io images label "$image" cargoship= $pin= >/dev/null
	done
}

# preload_images takes staging names. A controller that was down has been given its files already.
preload_images() { for name; do [ ! -f "$staging/$name" ] || import_images "$staging/$name"; done; }

# The kubelet never collects an image with this label.
pin=io.cri-containerd.pinned

import_images() {
	[ $# = 0 ] || systemctl start containerd
	for archive; do
		ctr -n k8s.io images import "$archive"
		for image in $(images_in "$archive"); do ctr -n k8s.io images label "$image" cargoship=packaged $pin=pinned >/dev/null; done
	done
}

# images_in reads the names from the index that an archive begins with.
images_in() { head -c 16384 "$1" | grep -ao '"io.containerd.image.name":"[^"]*' | cut -d'"' -f4; }

point_at() {
	server=$1 && shift
	for name; do sed -i "s|^\( *server: \).*|\1$server|" "$etc/$name.conf"; done
}

# initialise takes this host's API URL, the cluster's, and phases to skip. It
# can be run again, and then keeps the authorities and the datastore. The load
# balancer may not exist until the cluster does, so it is named only at the end.
initialise() {
	attempt="$* $(sha256sum <$config)"
	[ "$(cat $run_dir/initialised 2>/dev/null)" != "$attempt" ] || return 0
	acknowledge_init
	[ -f $etc/manifests/etcd.yaml ] || kubeadm init phase preflight --config $config
	rm -f $pki/apiserver.crt $pki/apiserver.key $etc/admin.conf $etc/super-admin.conf $etc/kubelet.conf \
		$etc/scheduler.conf $etc/controller-manager.conf
	kubeadm init phase certs all --config $config
	kubeadm init phase kubeconfig all --config $config
	point_at "$1" admin super-admin kubelet
	kubeadm init --config $config --skip-token-print --skip-phases "preflight,certs,kubeconfig,show-join-command$3"
	kube -n kube-public get configmap cluster-info -o yaml | sed "s|^\( *server: \).*|\1$2|; /resourceVersion:/d" | kube replace -f -
	point_at "$2" admin super-admin
	echo "$attempt" >$run_dir/initialised
}

# An init that ends after its caller has gone leaves word for the next run.
acknowledge_init() { rm -f $run_dir/initialised; }

# A controller's kubelet needs its own API server, and by the time that serves has backed off by up to 20 seconds.
hasten_kubelet() {
	deadline=$(($(date +%s) + 120))
	until [ -f $etc/manifests/etcd.yaml ] && kube --request-timeout=2s get --raw /readyz; do
		sleep 1 && [ "$(date +%s)" -lt $deadline ] || return 0
	done
	systemctl restart kubelet
}

# join takes the JoinConfiguration, the discovery kubeconfig, for a controller
# the output of export_keys, and the server that the kubelet is to use.
join() {
	[ -z "$joined" ] || { systemctl start kubelet && return; }
	if [ -f $joining ] || [ -f $etc/bootstrap-kubelet.conf ] || [ -n "$datastore" ]; then
		forget_cluster
	fi
	mkdir -p $etc/manifests # or a worker's kubelet logs every second that there is none
	: >$joining
	trap 'rm -f $run_dir/join.yaml $run_dir/discovery.yaml' EXIT
	printf '%s' "$1" | write_private $run_dir/join.yaml
	printf '%s' "$2" | write_private $run_dir/discovery.yaml
	printf '%s' "$3" | import_keys
	[ -z "$3" ] || (exec >/dev/null 2>&1 9>&- && hasten_kubelet) &
	hastening=$!
	kubeadm join --config $run_dir/join.yaml || { kill $hastening 2>/dev/null || : && exit 1; }
	kill $hastening 2>/dev/null || :
	# Before 1.33, a controller's kubelet is left with the server that it joined through.
	if [ -n "$4" ] && ! grep -qF "server: $4" $etc/kubelet.conf; then
		point_at "$4" kubelet
		systemctl restart kubelet
	fi
	rm $joining
}

stop_pods() {
	systemctl stop kubelet || :
	release_addresses
	kill_containers $socket
	if systemctl -q is-active containerd; then
		for id in $(ctr -n k8s.io containers ls -q); do
			ctr -n k8s.io tasks rm -f "$id" 2>/dev/null || :
			ctr -n k8s.io containers rm "$id" 2>/dev/null || :
		done
	fi
	unmount $data_dir/pods/ $data_dir/plugins/ /run/containerd/io.containerd.grpc.v1.cri/ \
		/run/containerd/io.containerd.runtime.v2.task/k8s.io/
}

# forget_cluster drops what an earlier join left, and keeps the installation.
forget_cluster() {
	stop_pods
	rm -f $etc/*.conf
	wipe $etc/manifests $pki $data_dir "$etcd_dir/member"
	systemctl restart containerd
}

# stop_engine takes the directories about to be wiped. containerd is left
# running where its own is not among them, since it was there before us.
stop_engine() {
	systemctl disable kubelet 2>/dev/null || :
	case " $* " in
	*" /var/lib/containerd "*)
		systemctl disable --now containerd 2>/dev/null || :
		stop_pods
		;;
	*)
		stop_pods
		ctr -n k8s.io images ls -q 2>/dev/null | while read -r image; do ctr -n k8s.io images rm "$image" || :; done
		;;
	esac
	clear_pod_network
}
