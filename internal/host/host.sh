# shellcheck shell=sh disable=SC2154,SC2086,SC2046
# What every engine does to a host in the same way.

home=/var/lib/cargoship
made=$home/directories
run_dir=/run/cargoship

fail() { echo "$*" >&2 && exit 1; }

# job runs a command that must not be left half done. It writes to a file, so
# that losing the connection does not end it, and holds a lock that the next
# run waits for.
job() {
	private_dir "$run_dir"
	(trap '' HUP && flock 9 || exit; "$@") 9>"$run_dir/job.lock" >"$run_dir/job.log" 2>&1 </dev/null &
	status=0
	wait $! || status=$?
	[ $status = 0 ] || tail -n 25 "$run_dir/job.log" >&2 || :
	rm -f "$run_dir/job.log"
	return $status
}

# attended runs a command that must end when its caller goes, which it sees
# when a line on stdout has nowhere to go.
attended() {
	"$@" >&2 &
	child=$!
	(trap '' PIPE && while sleep 0.5 && echo; do :; done; kill $(process_tree $child)) 2>/dev/null &
	watcher=$!
	status=0
	wait $child || status=$?
	kill $watcher 2>/dev/null || :
	return $status
}

# make_dir notes each directory it makes, which an uninstall removes if empty.
make_dir() {
	[ -n "$1" ] && [ ! -d "$1" ] || return 0
	make_dir "${1%/*}"
	echo "$1" >>$made
	mkdir "$1"
}

private_dir() { mkdir -p "$1" && chmod 700 "$1"; }

# same_content compares two files. Not every system has cmp, and not every BusyBox has cksum.
same_content() { cmp -s "$1" "$2" 2>/dev/null || { [ -f "$1" ] && [ "$(sha256sum <"$1")" = "$(sha256sum <"$2")" ]; }; }

# write_private replaces a file with stdin, whole or not at all. Without -d or -f, the sync
# of uutils flushes every file system, waits for any that hangs, and reports no failed write.
write_private() {
	(umask 077 && cat >"$1.new") && sync -d "$1.new" && mv -f "$1.new" "$1" && return
	rm -f "$1.new"
	return 1
}

apply_manifest() { kube apply --server-side --force-conflicts --field-manager cargoship -f "$1"; }

# object_ids prints the UIDs of the objects of a manifest that exist.
object_ids() { kube get --ignore-not-found --no-headers -o custom-columns=:.metadata.uid -f "$1"; }

# delete_object takes a manifest of one object, and the UIDs of those that must stay.
delete_object() {
	id=$(printf %s "$1" | object_ids -)
	case " $2 " in *" $id "*) return 0 ;; esac
	[ -z "$id" ] || printf %s "$1" | kube delete --ignore-not-found --wait=false -f -
}

# await_manager gives the controller manager time to lead again after a restart, since until
# then nothing replaces an evicted pod. One that holds no election has no lease to renew.
await_manager() {
	first=$(manager_renewed) && [ -n "$first" ] || return 0
	deadline=$(($(date +%s) + 90))
	while sleep 1 && [ "$(date +%s)" -lt $deadline ]; do
		! now=$(manager_renewed) || [ "$now" = "$first" ] || return 0
	done
}

manager_renewed() { kube --request-timeout=5s -n kube-system get lease kube-controller-manager --ignore-not-found -o 'jsonpath={.spec.renewTime}'; }

# remove_member asks etcd itself. The way of k3s and RKE2 is an annotation, at which RKE2
# stops the member before it is removed: with two members, that is the end of the quorum.
remove_member() { etcd_call cluster/member/remove "{\"ID\":\"$1\"}"; }

delete_node() { kube delete node --ignore-not-found --timeout=30s -- "$1"; }

# unit_journal puts first the latest fatal lines, which an engine's other logs soon bury.
unit_journal() {
	lines=$(journalctl --no-pager -q -o cat -n 1000 -u "${units%% *}" | cut -c1-300)
	printf '%s\n' "$lines" | grep -iE 'level=fatal|^error:|^panic:|unknown flag|not defined' | tail -n 4
	echo ...
	printf '%s\n' "$lines" | tail -n 8
}

# recent_logs prints the logs that the control plane's pods have written to since the record was, oldest first.
recent_logs() {
	find /var/log/pods/kube-system_etcd-* /var/log/pods/kube-system_kube-apiserver-* /var/log/pods/kube-system_kube-controller-manager-* \
		/var/log/pods/kube-system_kube-scheduler-* /var/log/pods/kube-system_kube-proxy-* \
		-name '*.log' -newer $home/record.json -exec ls -1dtr {} + 2>/dev/null || :
}

fatal='level=fatal|(^| F )(Error|error|panic): |unknown flag|flag provided but not defined|invalid (argument|value|boolean)|"command failed"|Failed at step'

# cause prints the line that best says why the engine has not come up since the record was written.
cause() {
	lines=$({
		journalctl --no-pager -q -o cat -n 2000 --since "@$(stat -c %Y $home/record.json)" -u "${units%% *}"
		recent_logs | while read -r log; do head -n 5 "$log" && tail -n 5 "$log"; done
	} 2>/dev/null | grep -E "$fatal" | sed -E 's/^[0-9TZ:.+-]+ std(err|out) F //; s/^[EF][0-9]{4} [^]]*\] //' | cut -c1-400) || :
	# What names a flag comes before the engine's word that a part of it has died.
	printf '%s\n' "$lines" | grep -E 'flag|invalid (argument|value|boolean)' | tail -n 1 | grep . || printf '%s\n' "$lines" | tail -n 1
}

mounts_below() {
	while read -r _ mount _; do
		case $mount in *\\040*) mount=$(printf '%s' "$mount" | sed 's/\\040/ /g') ;; esac
		case $mount in "$1"*) printf '%s\n' "$mount" ;; esac
	done </proc/mounts
}

# unmount detaches every mount whose path begins with one of the arguments.
unmount() {
	for prefix; do
		! real=$(readlink -f "${prefix%/*}") || prefix=$real/${prefix##*/} # the kernel lists no link
		mounts_below "$prefix" | sort -r | while read -r mount; do
			umount "$mount" 2>/dev/null || umount -l "$mount" || :
		done
	done
}

# wipe deletes directories and never descends into a mount, which may be a
# volume. A directory that is itself a mount or a link is emptied.
wipe() {
	for top; do
		[ -d "$top" ] || continue
		wipe_inside "$(readlink -f "$top")"
		rmdir "$top" 2>/dev/null || :
	done
}

# wipe_sparing takes paths to leave as they are, a line each, and the directories to wipe.
wipe_sparing() {
	spared=$1 && shift
	wipe "$@"
}

# occupied prints the real path of each argument that holds anything.
occupied() {
	for path; do
		[ ! -e "$path" ] || [ -z "$(ls -A -- "$path")" ] || readlink -f -- "$path"
	done
}

wipe_inside() {
	[ "$1" != / ] || fail "refusing to wipe /"
	mounts=$(mounts_below "$1/")$newline${spared-}
	for child in "$1"/* "$1"/.[!.]* "$1"/..?*; do
		case "$newline$mounts$newline" in
		*"$newline$child$newline"*) ;;
		*"$newline$child/"*) (wipe_inside "$child") ;;
		*) rm -rf -- "$child" ;;
		esac
	done
}

# kill_containers ends the pods of the containerd that listens on $1, which
# outlive both it and the kubelet.
kill_containers() {
	victims=
	for process in /proc/[0-9]*; do
		read -r name 2>/dev/null <"$process/comm" || continue
		[ "$name" = containerd-shim ] || continue
		case $(tr '\0' ' ' 2>/dev/null <"$process/cmdline") in
		*"-namespace k8s.io "*"-address $1"*) victims="$victims $(process_tree "${process#/proc/}")" ;;
		esac
	done
	# shellcheck disable=SC2086
	[ -z "$victims" ] || kill -9 $victims 2>/dev/null || :
	systemctl stop kubepods.slice 2>/dev/null || :
}

process_tree() {
	echo "$1"
	grep -l "^PPid:[[:space:]]*$1\$" /proc/[0-9]*/status 2>/dev/null | while IFS=/ read -r _ _ child _; do
		process_tree "$child"
	done
}

journal() { unit_journal; }

diagnose() { cause && journal; }

start_services() {
	systemctl daemon-reload
	systemctl enable $units 2>&1
	for unit in $units; do
		systemctl -q is-active "$unit" || { systemctl reset-failed "$unit" && systemctl restart --no-block "$unit"; }
	done
}

# started_at prints when the engine's process began, once its unit is up. It
# exits with 3 when the unit keeps failing.
started_at() {
	unit=${units%% *}
	if ! systemctl -q is-active "$unit"; then
		[ "$(systemctl show -p NRestarts --value "$unit")" -lt 5 ] || { echo "$unit keeps failing" >&2 && exit 3; }
		fail "$unit is not active"
	fi
	# The date of BusyBox reads neither the weekday nor the zone.
	TZ=UTC date -d "$(TZ=UTC systemctl show -p ExecMainStartTimestamp --value "$unit" | cut -d' ' -f2,3)" +%s
}

# hold_engine keeps a leaving engine from coming back, and joining again, once it exits.
# It stays enabled until it is stopped: if the host loses power while the others
# still need its vote, only its return gives them a quorum to finish with.
hold_engine() {
	[ -n "$units" ] || return 0
	mkdir -p "/run/systemd/system/${units%% *}.service.d"
	printf '[Service]\nRestart=no\n' >"/run/systemd/system/${units%% *}.service.d/cargoship.conf"
	systemctl daemon-reload
}

# yield_address waits for the others to have noticed. A controller that is alone keeps it.
yield_address() {
	held=$home/prepared/virtual_ip
	read -r address <$held/address && grep -q unicast_peer $held/keepalived.conf && [ -n "$(ip -o address show to "$address")" ] || return 0
	systemctl kill --kill-who=main -s USR1 cargoship-address
	for _ in 1 2 3 4 5 6 7 8 9 10; do
		sleep 0.5
		[ -n "$(ip -o address show to "$address")" ] || break
	done
	sleep 1
}
