# shellcheck shell=sh disable=SC2154,SC2034
# Compares a host's policy store with what was last put in it. Nothing here writes.

selinux_etc=/etc/selinux
selinux_fs=/sys/fs/selinux
selinux_home=/var/lib/cargoship

# find_store succeeds where a policy is configured and installed, enabled or
# not. It sets $policy, $store and $held, our own files about that store.
find_store() {
	[ -f "$selinux_etc/config" ] || return 1
	policy='' store=/var/lib/selinux
	while IFS='= 	' read -r key value _ || [ -n "$key" ]; do
		[ "$key" != SELINUXTYPE ] || { policy=${value#[\"\']} && policy=${policy%[\"\']}; }
	done <"$selinux_etc/config"
	[ -n "$policy" ] && [ -d "$selinux_etc/$policy/policy" ] || return 1
	[ ! -f "$selinux_etc/semanage.conf" ] || while IFS='= 	' read -r key value _; do
		[ "$key" != store-root ] || store=$value
	done <"$selinux_etc/semanage.conf"
	store=$store/$policy/active held=$selinux_home/prepared/selinux/$policy
}

selinux_enabled() { [ -e "$selinux_fs/enforce" ]; }

report_selinux() {
	find_store || return 0
	for tool in semodule semanage; do command -v $tool >/dev/null || echo "lacks $tool"; done
	prepared selinux || return 0
	[ -f "$held/expected" ] || { drifted its SELinux policy && return 0; }
	slurp "$store/booleans.local" && booleans=$text
	slurp "$store/file_contexts.local" && contexts=$text
	set --
	while read -r kind name value; do
		case $kind in
		module) echo "uses semodule" && set -- "$@" "$store/modules/$name/cil" ;;
		boolean) echo "uses semanage" && { boolean_is "$name" "$value" || drifted "SELinux boolean $name"; } ;;
		context) echo "uses semanage" && { has_line "$contexts" "$value" || drifted "SELinux context $name"; } ;;
		esac
	done <"$held/expected"
	[ $# -gt 0 ] || return 0
	sums=$(sha256sum "$@")
	while read -r kind name value; do
		[ "$kind" = module ] || continue
		has_line "$sums" "$value  $store/modules/$name/cil" && [ ! -e "$store/modules/disabled/${name#*/}" ] || drifted "SELinux module ${name#*/}"
	done <"$held/expected"
}

boolean_is() {
	has_line "$booleans" "$1=$2" || return 1
	[ -f "$selinux_fs/booleans/$1" ] || return 0
	read -r live _ <"$selinux_fs/booleans/$1"
	[ "$live" = "$2" ]
}

has_line() {
	case "
$1
" in *"
$2
"*) ;; *) return 1 ;; esac
}
