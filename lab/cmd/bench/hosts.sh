# shellcheck shell=sh disable=SC2086,SC2029,SC2154
# How a script reaches its hosts. The caller defines $options, for ssh.

on() {
	host=$1 && shift
	ssh $options "root@$host" "$@"
}

# together takes hosts, and a command to run for each.
together() {
	hosts=$1 started='' && shift
	for each in $hosts; do
		"$@" "$each" &
		started="$started $!"
	done
	for job in $started; do wait "$job"; done
}
