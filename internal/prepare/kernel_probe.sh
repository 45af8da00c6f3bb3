# shellcheck shell=sh disable=SC2154
# Compares a host's kernel with what was last set. Nothing here writes.

# The name sorts after those of hardening guides, which turn forwarding off.
sysctl_file=/etc/sysctl.d/99-zz-cargoship.conf
modules_file=/etc/modules-load.d/zz-cargoship.conf

report_kernel() {
	swaps=
	[ ! -r /proc/swaps ] || while read -r name _; do [ "$name" = Filename ] || swaps="$swaps $name"; done </proc/swaps
	[ -z "$swaps" ] || echo "swap$swaps"
	state=/var/lib/cargoship/prepared/kernel
	prepared kernel && [ -f $state/sysctls ] || return 0
	for file in $sysctl_file $modules_file; do
		slurp "$state/${file##*/}" && written=$text
		slurp "$file"
		[ "$text" = "$written" ] || drifted "$file"
	done
	while read -r module; do [ -d "/sys/module/$module" ] || drifted "module $module"; done <$state/modules
	# Each line is a key, its file and its value. One grep reads them all.
	set --
	while read -r _ file _; do set -- "$@" "$file"; done <$state/sysctls
	[ $# -gt 0 ] || return 0
	live="
$(grep -sH -m 1 '' "$@")
"
	while read -r key file value; do
		case $live in *"
$file:$value
"*) ;; *) drifted "$key" ;; esac
	done <$state/sysctls
}
