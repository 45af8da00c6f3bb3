# shellcheck shell=sh disable=SC2154
# Reads the table that stands before ufw or firewalld. Each function takes that firewall's name.

gate_files() { gate_rules=/etc/systemd/system/$1.service.d/cargoship.nft gate_unit=/etc/systemd/system/$1.service.d/cargoship.conf; }

survey_gate() { command -v nft >/dev/null || echo lacks-nft; }

live_gate() { nft -s list table inet "cargoship_$1" 2>/dev/null || :; }

saved_gate() {
	gate_files "$1"
	slurp "$firewall_kept/$1/gate" && written=$text
	slurp "$gate_rules"
	[ "$text" = "$written" ] || drifted "$gate_rules"
	[ -z "$written" ] || [ -s "$gate_unit" ] || drifted "$gate_unit"
}
