# shellcheck shell=sh
# ssh's KnownHostsCommand: records the key that the host showed, and vouches
# for it if it has the pinned fingerprint.
# Arguments: reason, type, key, fingerprint, pinned fingerprint.
[ "$1" = HOSTNAME ] || exit 0
echo "$2 $3" >"${0%/*}/shown"
if [ "$4" = "$5" ]; then
	echo "* $2 $3"
fi
