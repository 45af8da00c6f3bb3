# shellcheck shell=sh
# Runs ssh, and ends its process group when stdin closes, so that a provider
# that is killed leaves no connection behind.
exec 3<&0
{
	read -r _ <&3
	kill 0
} >/dev/null 2>&1 &
exec "$@" </dev/null 3<&-
