# shellcheck shell=sh disable=SC2154
# Changes our chains in ufw, in one transaction for each IP version and with no reload.

# ufw_unhook takes iptables or ip6tables, and begins a transaction that deletes our jumps.
ufw_unhook() {
	echo '*filter'
	"$1" -w -S | sed -n 's/^-A \(ufw.* -j cargoship_[a-z]*\)$/-D \1/p'
}

load_ufw() {
	load_gate ufw "$1"
	{ ufw_unhook iptables && sed 1d "$1/before.rules"; } | iptables-restore -w -n
	ip6tables -w -S ufw6-user-input >/dev/null 2>&1 || return 0
	{ ufw_unhook ip6tables && sed 1d "$1/before6.rules"; } | ip6tables-restore -w -n
}

unload_ufw() {
	unload_gate ufw
	for tool in iptables ip6tables; do
		chains=$("$tool" -w -S 2>/dev/null | sed -n 's/^-N \(cargoship_[a-z]*\)$/\1/p')
		[ -n "$chains" ] || continue
		{
			ufw_unhook "$tool"
			for chain in $chains; do printf -- '-F %s\n-X %s\n' "$chain" "$chain"; done
			echo COMMIT
		} | "$tool-restore" -w -n
	done
}

save_ufw() {
	for file in before.rules before6.rules; do write_block "/etc/ufw/$file" "$1/$file"; done
	# The service also starts when ufw is disabled.
	save_gate ufw "$1" 'iptables -w -S ufw-user-input >/dev/null'
}
