# shellcheck shell=sh disable=SC2154
# Puts rules, and the script that loads them, on a host, and runs that.

# change_firewall runs a function of the script, and rolls back if that fails.
change_firewall() {
	job sh "$firewall_state/change" "$@" && return
	[ "$1" = roll_back ] || job sh "$firewall_state/change" roll_back || :
	return 1
}

# try_firewall takes the script, its part for firewalld, the seconds until a
# rollback, and pairs of a file's name and its content.
try_firewall() {
	use_state firewall
	printf '%s' "$1" | write_private "$state/change"
	printf '%s' "$2" | write_private "$state/firewalld.py"
	delay=$3 && shift 3
	rm -rf "$state/new" && mkdir "$state/new"
	while [ $# -gt 0 ]; do
		mkdir -p "$state/new/${1%/*}"
		printf '%s' "$2" >"$state/new/$1"
		shift 2
	done
	change_firewall try "$delay"
}

touched_firewall() { [ ! -f "$firewall_state/change" ] || echo yes; }

# keep_declared is for a host that runs no firewall. It takes a file's name and its content.
keep_declared() {
	use_state firewall
	mkdir -p "$firewall_kept/${1%/*}"
	printf '%s' "$2" | write_private "$firewall_kept/$1"
}

forget_firewall() { use_state firewall && drop_state; }
