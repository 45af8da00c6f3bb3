# shellcheck shell=sh disable=SC2154
# Runs $launch as root. This is sent as one line, so no word may span lines.
# mark prefixes the markers; size is the script's; ask is set if the client
# has a sudo password.
PATH=${PATH:+$PATH:}/usr/local/bin:/usr/bin:/bin
export LC_ALL=C PATH
# shellcheck disable=SC3067
if { [ "${USER-}" = root ] && [ -O / ]; } 2>/dev/null || [ "$(id -u)" = 0 ]; then
	(set -- "$mark" "$size" && eval "unset mark size ask launch line; $launch")
else
	printf %s "$mark:sudo" >&2
	if [ -n "$ask" ]; then
		set -- -S -p "$mark:ask"
	else
		set -- -n
	fi
	sudo "$@" -- /bin/sh -c "$launch" sh "$mark" "$size"
fi
status=$?
# The system's ssh also exits 255, when it loses the connection.
[ "$status" != 255 ] || printf %s "$mark:255" >&2
exit "$status"
