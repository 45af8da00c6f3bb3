# shellcheck shell=sh disable=SC2154
# Runs $launch as root. This is sent as one line, so no word may span lines.
# mark prefixes the markers; size is the script's; ask is set if the client
# has a sudo password.
PATH=${PATH:+$PATH:}/usr/local/bin:/usr/bin:/bin
export LC_ALL=C PATH
# It starts id only where the user's name and the owner of / disagree.
# shellcheck disable=SC3067
if [ -O / ] 2>/dev/null; then signs=1; else signs=0; fi
if [ "${USER-}" = root ]; then signs=$((signs + 1)); fi
if [ $signs = 2 ] || { [ $signs = 1 ] && [ "$(id -u)" = 0 ]; }; then
	set -- "$mark" "$size"
	eval "unset mark size ask launch line signs; $launch"
	exit
fi
printf %s "$mark:sudo" >&2
if [ -n "$ask" ]; then
	set -- -S -p "$mark:ask"
else
	set -- -n
fi
exec sudo "$@" -- /bin/sh -c "$launch" sh "$mark" "$size"
