# shellcheck shell=sh disable=SC2154,SC2034
# Reports on a host and writes nothing to it. The caller defines $mark, $record,
# $engines, probe_facts and, for each engine, detect_<name> and use_<name>.
#
# Every plan runs this on every host, so it starts few processes. It also uses
# read on short files only: a kilobyte that way costs as much as a process.

newline='
'

section() { printf '\n%s %s\n' "$mark" "$1${2:+ $2}"; }

# tell is a section and its text, and facts one and its pairs of a name and a value. Each write wakes sshd, so these make few.
tell() { printf '\n%s %s\n%s' "$mark" "$1" "$2"; }
facts() { section "$1" && shift && printf '%s=%s\n' "$@"; }

# drifted names, in a task's report, something that is not as the task left it.
drifted() { echo "drifted $*"; }

# bring has the runner get those of the files that exist, as send_files ends the probe of a host.
brought=''
bring() { for file; do [ ! -f "$file" ] || brought=$brought$file$newline; done; }

# These leave a comparison to the runner. A file is, or holds, the lines of a kept one; a setting's file has a value.
expect_copy() { bring "$1" "$2" && echo "expect copy $1 $2"; }
expect_part() { bring "$1" "$2" && echo "expect part $1 $2"; }
expect_value() { bring "$2" && printf 'expect value %s %s %s\n' "$1" "$2" "$3"; }

# send_files has one program read all that was brought, with the boot's ID before each file to tell them apart.
# Unlike cat, head gathers its output into few writes.
send_files() {
	[ -n "$brought" ] || return 0
	tell joined "$brought$newline"
	split_lines
	for file in $brought; do set -- "$@" /proc/sys/kernel/random/boot_id "$file"; done
	split_words
	head -q -c 67108864 -- "$@"
}

# prepared is true if the record lists a task.
prepared() { case $recorded in *"\"task\": \"$1\""*) ;; *) return 1 ;; esac }

# slurp sets $text to a file's lines, or to nothing, and starts no process.
slurp() {
	text=
	[ -f "$1" ] || return 0
	while IFS= read -r line || [ -n "$line" ]; do text="$text$line
"; done <"$1"
}

# Between split_lines and split_words, an unquoted expansion gives whole lines.
split_lines() { IFS=$newline && set -f; }
split_words() { IFS=" 	$newline" && set +f; }

# A login may bring a proxy, which the cluster's own addresses are not behind.
export NO_PROXY='*'

# health is what a controller has said of itself, and serving is set if its API server was ready.
health='' serving=''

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
	read -r name </proc/sys/kernel/hostname
	read -r arch </proc/sys/kernel/arch || arch=$(uname -m)
	[ -d /run/systemd/system ] && systemd=yes || systemd=''
	while read -r iface destination _; do
		[ "$destination" != 00000000 ] || break
	done </proc/net/route
	[ -n "$iface" ] || while read -r _ length _ _ _ _ _ _ _ iface; do
		[ "$length" != 00 ] || [ "$iface" = lo ] || break
	done </proc/net/ipv6_route
	facts machine hostname "$name" time "$clock" arch "$arch" systemd "$systemd" route "$iface"
	if [ -s /etc/os-release ]; then bring /etc/os-release; else bring /usr/lib/os-release; fi
}

# reboot_required goes by the system's own flag, or else by a kernel that is newer than the one that runs.
reboot_required() {
	[ ! -e /run/reboot-required ] && [ ! -e /run/reboot-needed ] || return 0
	read -r release </proc/sys/kernel/osrelease
	for image in /lib/modules/*/vmlinuz; do
		# shellcheck disable=SC3013
		[ ! -f "$image" ] || { [ -f "/lib/modules/$release/vmlinuz" ] && ! [ "$image" -nt "/lib/modules/$release/vmlinuz" ]; } || return 0
	done
	return 1
}

# probe_files takes the engine's configuration files, and adds those in the
# record. A large file is hashed only when its stamp differs from the record's.
# It also sets $clock: the directory of a new process has the time of day, which saves starting date.
probe_files() {
	readable='' stamps=''
	for path; do readable="$readable<$path>"; done
	split_lines
	if [ -f "$record" ]; then
		recorded=${relaid:-$(cat "$record")}
		tell record "$recorded"
		for line in $recorded; do
			case $line in *'"kind": "'* | *'"stamp": "'* | *'"path": "'*) ;; *) continue ;; esac
			value=${line#*: \"} && value=${value%\"*}
			case $line in
			*'"kind":'*) kind=$value ;;
			*'"stamp":'*) stamps="$stamps<$value $path>" ;;
			*)
				path=$value
				case $readable in *"<$path>"*) continue ;; esac
				set -- "$@" "$path"
				[ "$kind" != config ] || readable="$readable<$path>"
				;;
			esac
		done
	fi
	# shellcheck disable=SC2046
	report_files $(stat -L -c '%s:%Y:%Z:%i %a %n' -- /proc/self "$@")
	split_words
}

engine_rewrote() { return 1; }

report_files() {
	clock=${1#*:} && clock=${clock%%:*} && shift
	tell stat "$*"
	for line; do
		stamp=${line%% *} path=${line#* * }
		[ -f "$path" ] || continue
		case $readable in *"<$path>"*)
			if [ "${stamp%%:*}" -le 262144 ]; then
				brought=$brought$path$newline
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
		! engine_rewrote "$path" || section rewritten "$path"
	done
}

# writable is true if a path could be made, and sets $parent to the directory that decides that.
writable() {
	parent=${1%/*}
	until [ -d "${parent:=/}" ]; do parent=${parent%/*}; done
	[ -w "$parent" ]
}

# examine takes pairs of how far to look, and a file or a directory of them.
examine() {
	stats='' unwritable=''
	while [ $# -gt 0 ]; do
		writable "$2" || unwritable="$unwritable$parent $2$newline"
		for path in "$2" "$2"/*; do
			[ "$1" != place ] && [ -f "$path" ] || continue
			line=$(stat -L -c '%s:%Y:%Z:%i %a %n' -- "$path")
			stats=$stats$line$newline
			if [ "$1" = content ] && [ "${line%%:*}" -le 262144 ]; then
				section content "$path"
				cat "$path"
			elif [ "$1" = content ]; then
				section sha256 "$path"
				sha256sum <"$path"
			fi
		done
		shift 2
	done
	tell stat "$stats"
	tell unwritable "$unwritable"
}

# is_active asks systemd with a small program. It also fails on a host that has no bus to ask on.
is_active() {
	case $(dbus-send --system --print-reply --reply-timeout=2000 --dest=org.freedesktop.systemd1 /org/freedesktop/systemd1 \
		org.freedesktop.systemd1.Manager.ListUnitsByPatterns array:string:active,reloading "array:string:$1.service") in
	*"string \"$1.service\""*) ;;
	*) return 1 ;;
	esac
}

# probe_services settles the usual case cheaply. systemctl is the dearest program of a probe, and "show" gathers every property.
probe_services() {
	if [ $# = 1 ] && [ -f "/etc/systemd/system/multi-user.target.wants/$1.service" ] &&
		[ ! -L "/etc/systemd/system/$1.service" ] && is_active "$1"; then
		printf 'Id=%s\nActiveState=active\nUnitFileState=enabled\n' "$1"
	else
		systemctl show -p Id,LoadState,ActiveState,UnitFileState "$@"
	fi
}

# probe_certificates takes the leaves. The kubelet's may share a file with its key, which stays on the host.
probe_certificates() {
	facts certificates ca "$ca_file" kubelet "$kubelet_certificate"
	section leaves && printf '%s\n' "$@"
	bring "$ca_file" "$@"
	case $kubelet_certificate in
	*.crt) bring "$kubelet_certificate" ;;
	*) section content "$kubelet_certificate" && sed -n '/^-----BEGIN CERTIFICATE/,/^-----END CERTIFICATE/p' "$kubelet_certificate" ;;
	esac
}

probe_engine() {
	facts engine distro "$engine" binary "$binary" binaryRecorded "$binary_recorded" dataDir "$data_dir" configFile "$config_file" \
		unitFiles "$unit_files" controller "$controller" datastore "$datastore" joined "$joined" lacking "$lacking"
	if [ -n "$binary" ] && [ -z "$binary_recorded" ]; then
		section version
		"$binary" --version
	fi
	section services
	# shellcheck disable=SC2086
	[ -z "$units" ] || probe_services $units
	with_leaf_certificates probe_certificates
	probe_networks
	case $recorded in '' | *'"inherited": true'*) probe_original ;; esac
}

probe_health() {
	health=$(if [ "$datastore" = etcd ]; then probe_api | beside probe_etcd; else probe_api; fi)
	printf '%s\n' "$health"
	case $health in *" api${newline}ok"*) serving=yes ;; esac
}

# beside runs a command while those before it in a pipeline do, and prints after them.
beside() {
	out=$("$@" </dev/null)
	cat
	printf '%s\n' "$out"
}

probe_api() { section api && kube --request-timeout=4s get --raw /readyz; }
probe_etcd() { section etcd && etcd_local /health; }

probe_host() {
	export GOGC=400 # kubectl would spend a quarter of its short life collecting garbage
	binary='' binary_recorded='' data_dir='' config_file='' recorded='' joined='' lacking='' controller=''
	if find_engine; then
		# shellcheck disable=SC2086
		with_config_files probe_files $unit_files $env_files
		probe_engine
	else
		probe_files
	fi
	probe_machine
	probe_facts
	for task in $tasks; do
		section task "$task"
		"report_$task"
	done
	send_files
	[ -z "$controller" ] || probe_health
}

probe_cluster() {
	find_engine || return 0
	if [ -n "$serving" ]; then
		probe_nodes | beside probe_namespace | beside probe_budgets | beside probe_objects | beside probe_members
	else
		# An API server without quorum lets each request run out of time.
		{ probe_namespace && probe_nodes | beside probe_budgets | beside probe_objects; } | beside probe_members
	fi
}

probe_nodes() { section nodes && list_nodes; }
probe_namespace() { section namespace && kube --request-timeout=5s get --raw /api/v1/namespaces/kube-system; }
probe_budgets() { section budgets && kube --request-timeout=10s get --raw /apis/policy/v1/poddisruptionbudgets; }

# probe_objects asks for the objects of the manifests that the configuration gave this host.
probe_objects() {
	case ${recorded:=$(cat "$record")} in *'"objects": ['*) ;; *) return 0 ;; esac
	section manifests
	split_lines
	for line in $recorded; do
		case $line in
		*'"file": "'*) file=${line#*: \"} && file=${file%\"*} ;;
		*'"packaged": true'*) file='' ;;
		*'"objects": ['*) [ ! -f "$file" ] || { echo "$file" && set -- "$@" -f "$file"; } ;;
		esac
	done
	split_words
	[ $# != 0 ] || return 0
	section objects
	{ complaints=$(kube --request-timeout=10s get --ignore-not-found --no-headers "$@" \
		-o custom-columns=:.apiVersion,:.kind,:.metadata.namespace,:.metadata.name 2>&1 >&3) && complaints=''; } 3>&1 || : "${complaints:=failed}"
	tell complaints "$complaints"
}

# list_nodes empties two lists that make up most of a Node. It fails if there is no answer.
list_nodes() {
	kube --request-timeout=20s get --raw '/api/v1/nodes?pretty=true' |
		sed -E -e '/^ {8}"(images|managedFields)": \[$/,/^ {8}\]/{/^ {9}/d;}' -e 's/^ +//' | grep .
}

probe_members() {
	[ "$datastore" = etcd ] || return 0
	members=$(etcd_members)
	tell members "$members"
	# etcd's own gauge of its peers stays up for minutes after one loses power,
	# so each is asked. They count only if this member has a quorum.
	section peers
	case ${health:-$(etcd_local /health)} in *'"health":"true"'*) ;; *) return 0 ;; esac
	# shellcheck disable=SC2046
	set -- $(printf '%s' "$members" | tr -d ' \n' | grep -o '"peerURLs":\["[^"]*' | cut -d'"' -f4)
	[ $# != 1 ] || { echo "$1" && return; }
	for url; do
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
etcd_local() { http_client --server "http://${etcd_host:-127.0.0.1}:2381" get --raw "$1"; }
