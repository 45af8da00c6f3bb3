# shellcheck shell=sh
# Reads a script of $2 bytes from stdin and runs it, leaving it the rest of stdin. The last
# byte is a dot, which keeps the newlines before it. This is sent as one line, so no word may span lines.
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/bin${PATH:+:$PATH}
HOME=~root
export LC_ALL=C PATH HOME
umask 022
cd / || exit
printf %s "$1:go"
printf %s "$1:go" >&2
# dd never reads past its block, as some heads do; read would cost a system call per byte.
_script=$(dd bs="$2" count=1 iflag=fullblock 2>/dev/null)
if [ "${#_script}" -ne "$2" ]; then
	echo "the script did not arrive whole, or dd is missing" >&2
	exit 125
fi
set --
eval "unset _script; ${_script%.}"
