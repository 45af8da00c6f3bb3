# shellcheck shell=sh disable=SC2154
# Changes the table that stands before ufw or firewalld. Each function takes
# that firewall's name, and then the directory of its rules.

load_gate() { if [ -f "$2/gate" ]; then nft -f "$2/gate"; else unload_gate "$1"; fi; }

unload_gate() { [ -z "$(live_gate "$1")" ] || nft delete table inet "cargoship_$1"; }

# save_gate has the firewall's service load the table, if the command in $3
# succeeds, and drop it when it stops. The rules are piped, so that SELinux need
# not let nft read them.
save_gate() {
	gate_files "$1"
	if [ -f "$2/gate" ]; then
		write_file "$gate_rules" 600 <"$2/gate"
		[ ! -s "$gate_unit" ] || return 0
		write_file "$gate_unit" 644 <<-UNIT
			[Service]
			ExecStartPost=-+/bin/sh -c '$3 && cat $gate_rules | nft -f -'
			ExecStopPost=-+/bin/sh -c 'nft delete table inet cargoship_$1'
		UNIT
	else
		[ -e "$gate_unit" ] || [ -e "$gate_rules" ] || return 0
		rm -f "$gate_unit" "$gate_rules"
		rmdir "${gate_unit%/*}" 2>/dev/null || :
	fi
	systemctl daemon-reload
}
