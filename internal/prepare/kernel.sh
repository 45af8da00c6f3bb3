# shellcheck shell=sh disable=SC2154
# Loads modules and sets sysctls. Only our own file is loaded: loading all of
# them again could undo what a network plugin has set.

# apply_kernel takes the modules, and triples of key, file and value. It prints
# the names that the kernel lacks.
apply_kernel() {
	use_state kernel
	modules=$1 && shift
	: >>"$state/before" && : >"$state/modules.new" && : >"$state/sysctls.new" && : >"$state/modules.boot" && : >"$state/sysctls.boot"
	for module in $modules; do
		echo "$module" >>"$state/modules.boot"
		loaded=$(echo "$module" | tr - _)
		modprobe -- "$module" 2>/dev/null || [ -d "/sys/module/$loaded" ] || echo "$module"
		# An alias, or a module that is built in, may not show there.
		[ ! -d "/sys/module/$loaded" ] || echo "$loaded" >>"$state/modules.new"
	done
	wanted=
	case " $* " in *" net.ipv6.conf.all.forwarding "*) keep_advertised_routes ;; esac
	while [ $# -gt 0 ]; do
		wanted="$wanted $2 "
		if [ -f "$2" ] && { true >>"$2"; } 2>/dev/null; then
			grep -qF "$2 " "$state/before" || printf '%s %s\n' "$2" "$(head -n 1 "$2")" >>"$state/before"
			{ printf '%s\n' "$3" >"$2"; } 2>/dev/null || fail "the kernel refuses that value for $1; correct it in the package"
			# The kernel has its own spelling, and some keys cannot be read.
			! value=$(grep -m 1 . "$2" 2>/dev/null) || printf '%s %s %s\n' "$1" "$2" "$value" >>"$state/sysctls.new"
		else
			echo "$1"
		fi
		printf '%s = %s\n' "$1" "$3" >>"$state/sysctls.boot"
		shift 3
	done
	restore_sysctls "$wanted"
	for pair in "sysctls.boot $sysctl_file" "modules.boot $modules_file"; do
		write_file "${pair#* }" 644 <"$state/${pair% *}"
		mv "$state/${pair% *}" "$state/${pair##*/}"
	done
	mv "$state/modules.new" "$state/modules" && mv "$state/sysctls.new" "$state/sysctls"
}

# keep_advertised_routes lets each interface that has a route from a router's
# advertisement go on taking those. By default it stops once the host forwards.
keep_advertised_routes() {
	ip -6 -o route show proto ra 2>/dev/null | sed -n 's/.* dev \([^ ]*\).*/\1/p' | sort -u | while read -r link; do
		file=/proc/sys/net/ipv6/conf/$link/accept_ra
		[ "$(cat "$file")" = 0 ] || { echo 2 >"$file" && echo "net/ipv6/conf/$link/accept_ra = 2" >>"$state/sysctls.boot"; }
	done
}

# restore_sysctls puts back the earlier values of all but the given files.
# Forwarding and bridging stay, since other programs may have come to need them.
restore_sysctls() {
	while read -r file value; do
		case $1 in *" $file "*) printf '%s %s\n' "$file" "$value" && continue ;; esac
		case $file in */ip_forward | */forwarding | */net/bridge/*) ;; *) { printf '%s\n' "$value" >"$file"; } 2>/dev/null || : ;; esac
	done <"$state/before" >"$state/before.new"
	mv "$state/before.new" "$state/before"
}

undo_kernel() {
	use_state kernel
	[ ! -f "$state/before" ] || restore_sysctls ''
	rm -f "$sysctl_file" "$modules_file"
	drop_state
}
