# shellcheck shell=sh disable=SC2154
# Runs $launch as root. This is sent as one line, so no word may span lines.
# mark prefixes the markers; size is the script's; ask is set if the client
# has a sudo password.
PATH=${PATH:+$PATH:}/usr/local/bin:/usr/bin:/bin
export LC_ALL=C PATH
# shellcheck disable=SC3067
if { [ "${USER-}" = root ] && [ -O / ]; } 2>/dev/null || [ "$(id -u)" = 0 ]; then
	set --
else
	printf %s "$mark:sudo" >&2
	if [ -n "$ask" ]; then
		set -- sudo -S -p "$mark:ask" --
	else
		set -- sudo -n --
	fi
fi
"$@" /bin/sh -c "$launch" sh "$mark" "$size"
status=$?
# The system's ssh also exits 255, when it loses the connection.
[ "$status" != 255 ] || printf %s "$mark:255" >&2
exit "$status"
