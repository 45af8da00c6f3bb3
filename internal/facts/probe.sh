# shellcheck shell=sh disable=SC2154,SC2034
# Reports on a host and writes nothing to it. The caller defines $mark, $record,
# $engines and, for each engine, detect_<name> and use_<name>.

section() { printf '\n%s %s\n' "$mark" "$*"; }
fact() { printf '%s=%s\n' "$1" "$2"; }
certificates() { sed -n '/^-----BEGIN CERTIFICATE/,/^-----END CERTIFICATE/p' "$@" 2>/dev/null; }

# drifted names, in a task's report, something that is not as the task left it.
drifted() { echo "drifted $*"; }

# prepared is true if the record lists a task.
prepared() { case $recorded in *"\"task\": \"$1\""*) ;; *) return 1 ;; esac }

# slurp sets $text to a file's lines, or to nothing, and starts no process.
slurp() {
	text=
	[ -f "$1" ] || return 0
	while IFS= read -r line || [ -n "$line" ]; do text="$text$line
"; done <"$1"
}

# A login may bring a proxy, which the cluster's own addresses are not behind.
export NO_PROXY='*'

find_engine() {
	for engine in $engines; do
		"detect_$engine" && "use_$engine" && return
	done
	engine=
	return 1
}

# read_unit takes a unit's name, and sets $unit_files, $env_files, $unit_command
# and $unit_variables from its files. It starts no process, unlike systemctl.
read_unit() {
	unit_files='' env_files='' unit_command='' unit_variables=''
	[ -n "$1" ] || return 0
	for dir in /etc /usr/local/lib /usr/lib /lib; do
		[ ! -f "$dir/systemd/system/$1.service" ] || { unit_files=$dir/systemd/system/$1.service && break; }
	done
	for file in /usr/lib/systemd/system/"$1".service.d/*.conf /usr/local/lib/systemd/system/"$1".service.d/*.conf \
		/etc/systemd/system/"$1".service.d/*.conf; do
		[ ! -f "$file" ] || unit_files="$unit_files $file"
	done
	for file in $unit_files; do
		begun=
		while read -r line || [ -n "$line" ]; do
			case $line in '#'* | ';'*) continue ;; *\\) begun="$begun${line%?} " && continue ;; esac
			line=$begun$line && begun=
			case $line in
			ExecStart=*) unit_command=${line#*=} ;;
			Environment=*) unit_variables="$unit_variables ${line#*=}" ;;
			EnvironmentFile=*)
				line=${line#*=} && line=${line#-}
				case $line in *%N*) line=${line%%%N*}$1${line#*%N} ;; *%n*) line=${line%%%n*}$1.service${line#*%n} ;; esac
				[ ! -f "$line" ] || env_files="$env_files $line"
				;;
			esac
		done <"$file"
		case $begun in ExecStart=*) unit_command=${begun#*=} ;; esac
	done
}

probe_machine() {
	section machine
	read -r name </proc/sys/kernel/hostname
	fact hostname "$name"
	fact time "$(date +%s)"
	fact arch "$(uname -m)"
	[ ! -d /run/systemd/system ] || fact systemd yes
	while read -r iface destination _; do
		[ "$destination" != 00000000 ] || { fact route "$iface" && break; }
	done </proc/net/route
	section os
	cat /etc/os-release 2>/dev/null || cat /usr/lib/os-release
	section addresses
	ip -o address show scope global 2>/dev/null || hostname -I
	section disks
	# A data directory that is not there yet may go on any local volume. A network one could hang df.
	volumes=$(grep -E '^[^ ]+ /[[:alnum:]/._-]* (ext[234]|xfs|btrfs|zfs|f2fs|tmpfs) ' /proc/mounts | cut -d' ' -f2 |
		grep -vE '^/(dev|proc|run|sys)(/|$)|/(pods|plugins|containerd|docker)/')
	# shellcheck disable=SC2086 # they hold no space or pattern
	df -Pk / /etc /opt /usr /usr/local /var /var/lib /var/lib/cargoship /var/lib/containerd \
		/var/lib/kubelet /var/lib/rancher ${data_dir:+"$data_dir"} $volumes 2>/dev/null
	section noexec
	grep -E '^[^ ]+ [^ ]+ [^ ]+ [^ ]*noexec' /proc/mounts | grep -vE '^[^ ]+ /(dev|proc|run|sys)[/ ]'
}

# probe_files takes the engine's configuration files, and adds those in the
# record. A large file is hashed only when its stamp differs from the record's.
probe_files() {
	readable=$(printf '<%s>' "$@")
	stamps=
	if [ -f "$record" ]; then
		section record
		recorded=$(cat "$record")
		printf '%s' "$recorded"
		while read -r key value; do
			value=${value#\"} && value=${value%,} && value=${value%\"}
			case $key in
			'"kind":') kind=$value ;;
			'"stamp":') stamps="$stamps<$value $path>" ;;
			'"path":')
				path=$value
				case $readable in *"<$path>"*) continue ;; esac
				set -- "$@" "$path"
				[ "$kind" != config ] || readable="$readable<$path>"
				;;
			esac
		done <<-RECORD
			$recorded
		RECORD
	fi
	[ $# -gt 0 ] || return 0
	stats=$(stat -L -c '%s:%Y:%Z:%i %a %n' -- "$@" 2>/dev/null)
	section stat
	printf '%s\n' "$stats"
	while read -r stamp _ path; do
		[ -f "$path" ] || continue
		case $readable in *"<$path>"*)
			if [ "${stamp%%:*}" -le 262144 ]; then
				section content "$path"
				cat "$path"
				continue
			fi
			;;
		esac
		case $stamps in *"<$stamp $path>"*)
			[ "$path" != "$binary" ] || binary_recorded=yes
			continue
			;;
		esac
		section sha256 "$path"
		sha256sum <"$path"
	done <<-STATS
		$stats
	STATS
}

# examine takes pairs of whether to stop at stat, and a path.
examine() {
	stats=
	while [ $# -gt 0 ]; do
		if [ -f "$2" ]; then
			line=$(stat -L -c '%s:%Y:%Z:%i %a %n' -- "$2")
			stats=$(printf '%s\n%s' "$stats" "$line")
			if [ "$1" = false ] && [ "${line%%:*}" -le 262144 ]; then
				section content "$2"
				cat "$2"
			elif [ "$1" = false ]; then
				section sha256 "$2"
				sha256sum <"$2"
			fi
		fi
		shift 2
	done
	section stat
	printf '%s\n' "$stats"
	section end
}

probe_engine() {
	section engine
	fact distro "$engine"
	fact binary "$binary"
	fact dataDir "$data_dir"
	fact configFile "$config_file"
	fact unitFiles "$unit_files"
	fact controller "$controller"
	fact datastore "$datastore"
	fact joined "$joined"
	fact binaryRecorded "$binary_recorded"
	if [ -n "$binary" ] && [ -z "$binary_recorded" ]; then
		section version
		"$binary" --version
	fi
	section services
	# shellcheck disable=SC2086
	[ -z "$units" ] || systemctl show -p Id,LoadState,ActiveState,UnitFileState $units
	section ca
	certificates "$ca_file"
	section kubelet
	certificates "$kubelet_certificate"
	section leaves
	leaf_certificates
	case $recorded in '' | *'"inherited": true'*) probe_inheritance ;; esac
	[ -n "$controller" ] || return 0
	section api
	kube --request-timeout=4s get --raw /readyz
	[ "$datastore" = etcd ] || return 0
	section etcd
	etcd_local /health
}

probe_host() {
	binary='' binary_recorded='' data_dir='' config_file='' recorded=''
	if find_engine; then
		# shellcheck disable=SC2086
		with_config_files probe_files $unit_files $env_files
		probe_engine
	else
		probe_files
	fi
	probe_machine
	for task in $tasks; do
		section task "$task"
		"report_$task"
	done
	section end
}

probe_cluster() {
	if find_engine; then
		section namespace
		if kube --request-timeout=5s get --raw /api/v1/namespaces/kube-system; then
			section nodes
			kube --request-timeout=20s get --raw /api/v1/nodes
			section budgets
			kube --request-timeout=10s get --raw /apis/policy/v1/poddisruptionbudgets
		fi
		probe_members
	fi
	section end
}

probe_members() {
	[ "$datastore" = etcd ] || return 0
	members=$(etcd_members)
	section members
	printf '%s' "$members"
	# etcd's own gauge of its peers stays up for minutes after one loses power,
	# so each is asked. They count only if this member has a quorum.
	section peers
	case $(etcd_local /health) in *'"health":"true"'*) ;; *) return 0 ;; esac
	for url in $(printf '%s' "$members" | tr -d ' \n' | grep -o '"peerURLs":\["[^"]*' | cut -d'"' -f4); do
		(
			export DISABLE_HTTP2=1
			http_client --server "$url" --certificate-authority "$peer_ca" --client-certificate "$peer.crt" --client-key "$peer.key" \
				--request-timeout=2s get --raw /version >/dev/null && echo "$url"
		) &
	done
	wait
}

# http_client is kubectl as a plain TLS client, since hosts need not have curl.
http_client() { run_kubectl --kubeconfig /dev/null --request-timeout=4s "$@"; }
etcd_local() { http_client --server http://127.0.0.1:2381 get --raw "$1"; }
