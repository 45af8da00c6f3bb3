# shellcheck shell=sh disable=SC2034,SC2154,SC2086,SC2317
# How a probe finds and reads k3s and RKE2. Nothing here writes.

detect_k3s() { rancher_detect k3s; }
detect_rke2() { rancher_detect rke2; }
use_k3s() { rancher_use k3s 6443; }
use_rke2() { rancher_use rke2 9345; }

rancher_detect() {
	for binary in /usr/local/bin/$1 /usr/bin/$1 /opt/bin/$1 /opt/$1/bin/$1; do
		[ ! -x $binary ] || return 0
	done
	binary=
	[ -d /var/lib/rancher/$1/server/db ] || [ -f /var/lib/rancher/$1/agent/kubelet.kubeconfig ]
}

# rancher_unit sets $units and $unit_file to the unit of a role, "server" or
# "agent". One that is running or enabled wins over one that is only installed.
rancher_unit() {
	units='' unit_file='' unit_in_use=''
	for file in $unit_candidates; do
		[ -f "$file" ] || continue
		name=${file##*/}
		case $name in
		"$product-server.service") role=server ;;
		"$product-agent.service") role=agent ;;
		*) role=$(sed -n '/^ExecStart=/,$p' "$file" | grep -owE 'server|agent' | head -n 1) ;;
		esac
		[ "$role" = "$1" ] || continue
		if [ -L "/run/systemd/units/invocation:$name" ] || [ -L "/etc/systemd/system/multi-user.target.wants/$name" ]; then
			units=${name%.service} unit_file=$file unit_in_use=yes
			return
		fi
		[ -n "$units" ] || units=${name%.service} unit_file=$file
	done
}

# unit_variable fills in the variable that $word begins with.
unit_variable() {
	name=${word#?} && name=${name#\{} && rest=''
	case $name in *\}*) rest=${name#*\}} && name=${name%%\}*} ;; esac
	word=${unit_variables##*[ \"]"$name"=} && word=${word#[\"\']} && word=${word%%[ \"\']*}$rest
}

# rancher_launch sets $config_file and $data_dir as the engine would: its unit's
# flags over its files, over its environment.
rancher_launch() {
	unit_candidates=
	for dir in /etc /usr/local/lib /usr/lib /lib; do
		[ -L $dir ] && [ $dir = /lib ] || for file in "$dir/systemd/system/$product"*.service; do
			[ ! -f "$file" ] || unit_candidates="$unit_candidates $file"
		done
	done
	rancher_unit server
	[ -n "$unit_in_use" ] || rancher_unit agent
	[ -n "$units" ] || rancher_unit server
	read_unit "$units"
	for word in $unit_command; do
		case $word in /*/"$product") [ ! -x "$word" ] || binary=$word ;; esac
		break
	done
	for file in $env_files; do
		while read -r line || [ -n "$line" ]; do
			case $line in '#'*) ;; *) unit_variables="$unit_variables $line" ;; esac
		done <"$file"
	done
	config_file=$etc/config.yaml data_dir=/var/lib/rancher/$product flagged='' flag=''
	spaces=$IFS IFS="$IFS\"'"
	set -f
	for word in $unit_variables $unit_command; do
		[ -n "$word" ] || continue
		if [ -z "$flag" ]; then
			case $word in -*) ;; *=-*) word=${word#*=} ;; esac
			case ${word%%=*} in
			--config | -c | *_CONFIG_FILE | --data-dir | -d | *_DATA_DIR | --*-arg | */sh | */bash) flag=${word%%=*} ;;
			*) continue ;;
			esac
			case $word in *=?*) word=${word#*=} ;; *) continue ;; esac
		fi
		case $word in \$*) unit_variable ;; esac
		case $flag in
		--config | -c | K3S_CONFIG_FILE | RKE2_CONFIG_FILE) config_file=$word ;;
		K3S_DATA_DIR | RKE2_DATA_DIR) data_dir=$word ;;
		--data-dir | -d) flagged=$word ;;
		esac
		flag=
	done
	set +f
	IFS=$spaces
	configured=
	for file in "$config_file" "$config_file".d/*.yaml "$config_file".d/*.yml; do
		[ ! -f "$file" ] || while IFS= read -r line || [ -n "$line" ]; do
			case $line in data-dir:* | [\"\']data-dir[\"\']:*) ;; *) continue ;; esac
			line=${line#*:} && line=${line#"${line%%[! ]*}"} && line=${line#[\"\']}
			configured=${line%%[\"\'[:space:]]*}
		done <"$file"
	done
	# Without its configuration, a node of ours is found by its record.
	[ -f "$config_file" ] || [ ! -f /var/lib/cargoship/record.json ] ||
		configured=${configured:-$(sed -n '/"name": "data-dir"/{n;s/.*"value": "\(.*\)".*/\1/p;}' /var/lib/cargoship/record.json)}
	data_dir=${flagged:-${configured:-$data_dir}}
}

rancher_use() {
	product=$1 supervisor=$2 etc=/etc/rancher/$1
	rancher_detect $1 || :
	rancher_launch
	tls=$data_dir/server/tls etcd_dir=$data_dir/server/db/etcd
	peer=$tls/etcd/peer-server-client peer_ca=$tls/etcd/peer-ca.crt
	ca_file=$data_dir/agent/server-ca.crt kubelet_certificate=$data_dir/agent/client-kubelet.crt
	controller='' datastore='' joined='' lacking=''
	for name in token agent-token; do [ -s $etc/$name ] || lacking="$lacking $etc/$name"; done
	[ ! -f "$data_dir/server/db/state.db" ] || datastore=sqlite
	[ ! -d "$data_dir/server/db/etcd/member/wal" ] || datastore=etcd
	[ -z "$datastore" ] && [ ! -f "$kubelet_certificate" ] && [ ! -f "$data_dir/agent/kubelet.kubeconfig" ] || joined=yes
	# "certificate rotate" moves it aside until the next start.
	if [ -n "$joined" ] && [ ! -f "$kubelet_certificate" ]; then
		lacking="$lacking $kubelet_certificate"
		for file in "$data_dir"/*/tls-*/client-kubelet.crt; do [ ! -f "$file" ] || kubelet_certificate=$file; done
	fi
	# etcd's loopback address is of the first service range's family.
	etcd_host=127.0.0.1
	[ "$datastore" != etcd ] || ! grep -qsF '[::1]:2381' "$data_dir/server/db/etcd/config" || etcd_host='[::1]'
	rancher_unit server
	if [ -n "$datastore$unit_in_use" ] || [ -f "$tls/server-ca.crt" ]; then
		controller=yes ca_file=$tls/server-ca.crt
	else
		rancher_unit agent
	fi

	# k3s unpacks itself the first time it runs, which a probe must not cause.
	run_kubectl() {
		[ -f $etc/$product.yaml ] || { echo "$product has not written its kubeconfig" >&2 && return 1; }
		case $product in
		k3s) K3S_DATA_DIR=$data_dir "$binary" kubectl --cache-dir /dev/null "$@" ;;
		*) "$data_dir/bin/kubectl" --cache-dir /dev/null "$@" ;;
		esac
	}
	kube() { run_kubectl --kubeconfig $etc/$product.yaml "$@"; }
	etcd_call() {
		printf '%s' "$2" | http_client --server "https://$etcd_host:2382" --certificate-authority "$tls/etcd/server-ca.crt" \
			--client-certificate "$tls/etcd/client.crt" --client-key "$tls/etcd/client.key" create --raw "/v3/$1" -f -
	}
	# The supervisor needs quorum to answer. etcd's gateway does not.
	etcd_members() {
		kube --server https://127.0.0.1:$supervisor --request-timeout=3s get --raw /db/info || etcd_call cluster/member/list '{}'
	}
	# Only those that every release renews as it starts: any other would be due for ever.
	with_leaf_certificates() {
		[ -z "$controller" ] || for name in serving-kube-apiserver client-admin client-auth-proxy client-controller \
			client-kube-apiserver client-scheduler etcd/client etcd/server-client etcd/peer-server-client; do
			set -- "$@" "$tls/$name.crt"
		done
		"$@" "$kubelet_certificate" "$data_dir/agent/serving-kubelet.crt"
	}
	with_config_files() { "$@" "$config_file" "$config_file".d/*.yaml "$config_file".d/*.yml $etc/registries.yaml; }
	# As it starts, RKE2 writes settings of the cluster into each HelmChart that is not marked otherwise.
	engine_rewrote() { case $product:$1 in rke2:*/server/manifests/*) grep -qE '^ +global\.rke2DataDir: ' "$1" ;; *) return 1 ;; esac }
	# Each node's own files say how it is set up.
	probe_networks() { :; }
	probe_original() { :; }
}
