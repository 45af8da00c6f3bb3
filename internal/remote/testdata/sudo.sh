#!/bin/sh
# Stands in for sudo, without changing user. SUDO_MODE picks its behaviour, and
# each password it reads is appended to SUDO_LOG.
prompt=
while [ "$1" != -- ]; do
	[ "$1" != -p ] || prompt=$2
	shift
done
shift
case $SUDO_MODE in
missing) exit 127 ;;
tty) echo "sudo: sorry, you must have a tty to run sudo" >&2 && exit 1 ;;
denied) echo "Sorry, user ops is not allowed to execute '$*' as root." >&2 && exit 1 ;;
password)
	[ -n "$prompt" ] || { echo "sudo: a password is required" >&2 && exit 1; }
	while :; do
		printf %s "$prompt" >&2
		IFS= read -r password || exit 1
		printf '%s\n' "$password" >>"$SUDO_LOG"
		[ "$password" != "open sesame" ] || break
		echo "Sorry, try again." >&2
	done
	;;
esac
exec "$@"
