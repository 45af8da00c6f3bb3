# shellcheck shell=sh disable=SC2154
# Tells which firewalls run, and compares them with what was last kept. Nothing
# here writes, and no process starts unless one runs.

firewall_state=/var/lib/cargoship/prepared/firewall
# It has a directory for each firewall that was given rules.
firewall_kept=$firewall_state/kept

# unit_runs asks the link that systemd keeps for as long as a unit is active.
unit_runs() { [ -L "/run/systemd/units/invocation:$1.service" ]; }

# holds_block is true if the first file has the lines of the second, if any, in one piece between our markers.
holds_block() {
	slurp "$2" && written=$text
	slurp "$1"
	[ -n "$written" ] || return 0
	case $text in *'# BEGIN cargoship'*"$written"*'# END cargoship'*) ;; *) return 1 ;; esac
}

# survey_login looks among our ancestors, since sudo drops SSH_CONNECTION.
survey_login() {
	connection=${SSH_CONNECTION-} pid=$PPID
	while [ -z "$connection" ] && [ "${pid:-0}" -gt 1 ] && [ -r "/proc/$pid/status" ]; do
		connection=$(tr '\n\0' ' \n' <"/proc/$pid/environ" | sed -n 's/^SSH_CONNECTION=//p')
		parent=
		while read -r key value; do [ "$key" != PPid: ] || parent=$value; done <"/proc/$pid/status"
		pid=$parent
	done
	echo "login $connection"
}

survey_firewalls() {
	running='' managed=''
	for firewall in $firewalls; do
		if "runs_$firewall"; then
			running="$running $firewall" managed="$managed $firewall"
			echo "running $firewall" && "survey_$firewall"
		elif [ -d "$firewall_kept/$firewall" ] && "has_$firewall"; then
			managed="$managed $firewall"
			echo "dormant $firewall" && "survey_$firewall"
		fi
	done
	[ -z "$running" ] || survey_login
}

# report_declared prints what was last asked for or, if that was not kept, the rules made of it.
report_declared() {
	if [ -f "$firewall_kept/declared/lines" ]; then
		while read -r line; do printf 'declared %s\n' "$line"; done <"$firewall_kept/declared/lines"
		return
	fi
	for firewall in $firewalls; do
		[ -d "$firewall_kept/$firewall" ] || continue
		for file in "$firewall_kept/$firewall"/*; do
			echo "rendered-file ${file##*/}"
			while read -r line; do printf 'rendered %s\n' "$line"; done <"$file"
		done
		return
	done
}

report_firewall() {
	survey_firewalls
	prepared firewall || return 0
	report_declared
	for firewall in $managed; do
		[ ! -d "$firewall_kept/$firewall" ] || "saved_$firewall"
	done
	for firewall in $running; do
		listing=$("live_$firewall")
		slurp "$firewall_kept/$firewall.live"
		[ "$listing
" = "$text" ] || drifted "$firewall rules"
	done
}
