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
	expect_copy $sysctl_file $state/${sysctl_file##*/}
	expect_copy $modules_file $state/${modules_file##*/}
	while read -r module; do [ -d "/sys/module/$module" ] || drifted "module $module"; done <$state/modules
	while read -r key setting value; do expect_value "$key" "$setting" "$value"; done <$state/sysctls
}
