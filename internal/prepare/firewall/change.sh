# shellcheck shell=sh disable=SC2154
# The end of the script that changes a host's firewalls: it runs the function
# that its arguments name. $state/new has the rules to try, and $state/kept those
# last known to admit us. $state/trying exists while the live rules are on trial.
set -e
export LC_ALL=C PATH="$PATH:/usr/sbin:/sbin"
state=$firewall_state
rollback_unit=cargoship-firewall-rollback

fail() { echo "$*" >&2 && exit 1; }
make_dir() { mkdir -p "$1"; }

# touched is true of a firewall that may have rules of ours.
touched() { [ -e "$state/touched.$1" ]; }

load_all() {
	for firewall in $firewalls; do
		if [ -d "$1/$firewall" ]; then
			: >"$state/touched.$firewall"
			if "runs_$firewall"; then "load_$firewall" "$1/$firewall"; else unload_gate "$firewall"; fi
		elif touched "$firewall"; then
			"unload_$firewall"
		fi
	done
}

save_all() {
	for firewall in $firewalls; do
		touched "$firewall" || continue
		# One that was uninstalled may have left its files, with our rules in them.
		if "has_$firewall"; then "save_$firewall" "$1/$firewall"; else "save_$firewall" "$state/none"; fi
	done
}

disarm() { systemctl stop "$rollback_unit.timer" "$rollback_unit.service" 2>/dev/null || :; }

arm() {
	disarm
	systemd-run --quiet --collect --unit "$rollback_unit" --on-active "$1" --timer-property AccuracySec=1s /bin/sh "$state/change" restore
}

# try takes the seconds to wait for keep. They count from when the rules are
# live; the first timer is for a script that dies before that.
try() {
	arm 300
	: >"$state/trying"
	load_all "$state/new"
	arm "$1"
}

keep() {
	[ -e "$state/trying" ] || fail "the host rolled its firewall back before the new rules were confirmed; apply again"
	save_all "$state/new"
	for firewall in $firewalls; do
		if [ -d "$state/new/$firewall" ] && "runs_$firewall"; then
			"survey_$firewall" >/dev/null
			printf '%s\n' "$("live_$firewall")" >"$state/new/$firewall.live"
		fi
	done
	rm -rf "$state/trying" "$firewall_kept"
	mv "$state/new" "$firewall_kept"
	sync -f "$firewall_kept"
	disarm
}

restore() {
	[ -e "$state/trying" ] || return 0
	load_all "$firewall_kept"
	save_all "$firewall_kept"
	rm "$state/trying"
}

roll_back() {
	restore
	disarm
}

exec 8<"$state"
flock 8
"$@"
