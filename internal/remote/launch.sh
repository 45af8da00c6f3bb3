# shellcheck shell=sh
# Reads a script of $2 bytes from stdin and runs it, leaving it the rest of
# stdin. This is sent as one line, so no word may span lines.
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/bin${PATH:+:$PATH}
HOME=~root
export LC_ALL=C PATH HOME
umask 022
cd / || exit
printf %s "$1:go"
printf %s "$1:go" >&2
_script=
# dd never reads past its block, as some heads do; read would cost a system
# call per byte. The dot protects trailing newlines.
while [ "${#_script}" -lt "$2" ]; do
	_part=$(dd bs=$(($2 - ${#_script})) count=1 2>/dev/null && echo .)
	if [ "${#_part}" -lt 2 ]; then
		echo "the script did not arrive whole, or dd is missing" >&2
		exit 125
	fi
	_script=$_script${_part%.}
done
set --
eval "unset _script _part; $_script"
