# shellcheck shell=sh disable=SC2154
# Reads ufw, through iptables.

has_ufw() { command -v ufw >/dev/null; }

runs_ufw() {
	[ -f /etc/ufw/ufw.conf ] || return 1
	enabled=
	while read -r line || [ -n "$line" ]; do
		case $line in ENABLED=*[Yy][Ee][Ss]*) enabled=yes ;; ENABLED=*) enabled= ;; esac
	done </etc/ufw/ufw.conf
	[ -n "$enabled" ] && iptables -w -S ufw-user-input >/dev/null 2>&1
}

survey_ufw() { survey_gate; }

# With IPv6 turned off in ufw, its chains for that are missing, and so are ours.
live_ufw() {
	live_gate ufw
	for tool in iptables ip6tables; do
		"$tool" -w -S 2>/dev/null | grep -E '^-A (cargoship_|ufw.* -j cargoship_)' | sort -s -k 2,2
	done
}

saved_ufw() {
	saved_gate ufw
	for file in before.rules before6.rules; do
		holds_block "/etc/ufw/$file" "$firewall_kept/ufw/$file" || drifted "/etc/ufw/$file"
	done
}
