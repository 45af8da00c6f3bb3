# shellcheck shell=sh disable=SC2154
# The lock that cargoship's CLI takes too. The caller defines $owner. Its age is
# judged by the host's clock, the one clock that all operators share.

lock=/run/lock/ctl
[ -d /run/lock ] || lock=/tmp/ctl.lock

# create fails if there is a lock. It exits with 74 if none can be written.
create() {
	if said=$(umask 077 && set -C && { : >"$lock"; } 2>&1); then
		said=$(env printf %s "$owner" 2>&1 >>"$lock") && return
		rm -f "$lock"
	else
		case $said in *'exists'* | *'existing file'*) return 1 ;; esac
	fi
	echo "$lock cannot be written: ${said##*: }" >&2
	exit 74
}

# acquire prints "held", or "busy" with the lock's time and its owner.
acquire() {
	if ! create; then
		# Of two runs that find it stale, the second must see the first's new lock.
		exec 9<"${lock%/*}" && flock -w 5 9
		touched=$(stat -c %Y "$lock") || return
		if [ $(($(date +%s) - touched)) -lt 30 ] || ! { rm -f "$lock" && create; }; then
			echo "busy $touched $(head -c 200 "$lock")"
			return
		fi
	fi
	echo held
}

owned() { [ "$(cat "$lock" 2>/dev/null)" = "$owner" ]; }
heartbeat() { if owned; then touch "$lock"; elif [ -e "$lock" ]; then echo taken; else echo gone; fi; }
release() { ! owned || rm -f "$lock"; }

take_over() {
	[ ! -e /run/cargoship/job.lock ] || flock /run/cargoship/job.lock rm -f /run/cargoship/job.log
	end_loans || : # their keys open nothing
}
