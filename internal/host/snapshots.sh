# shellcheck shell=sh disable=SC2154,SC2086
# Checking, keeping and handing over snapshots of the datastore.

snapshots_kept=5
snapshots=$home/snapshots
# Where a snapshot is until it counts.
unchecked=$home/snapshot.part
# Where the path of a new one is written.
latest=/dev/null

# is_whole is true of a file that etcd would restore: sectors, and then their SHA-256.
is_whole() {
	size=$(stat -L -c %s "$1" 2>/dev/null) && [ "$size" -gt 32 ] && [ $((size % 512)) = 32 ] &&
		[ "$(head -c $((size - 32)) "$1" | sha256sum)" = "$(tail -c 32 "$1" | od -An -v -tx1 | tr -d ' \n')  -" ]
}

no_snapshot() { fail "no snapshot was taken: $1. Earlier ones are kept. Check the free space there and the engine's log, and apply again"; }

# keep_snapshot names $unchecked after the time, with the given ending, and prunes
# the host's own. Those of controllers that have left are never pruned.
keep_snapshot() {
	[ -z "$passing" ] || { echo $unchecked.passing >$latest && rm -rf $unchecked.passing && mv -T $unchecked $unchecked.passing && return; }
	private_dir "$snapshots"
	name=$snapshots/$(date -u +%Y%m%dT%H%M%SZ)$1
	mv -T "$unchecked" "$name"
	sync -f "$snapshots"
	echo "$name" >$latest
	printf '%s\n' "$snapshots"/[0-9]* | grep -vxF "$name" | sort -r | tail -n +$snapshots_kept | while read -r old; do rm -rf "$old"; done
}

# noted_snapshot leaves its path for snapshot_files.
noted_snapshot() {
	latest=$run_dir/snapshot
	snapshot "$1"
}

# passing_snapshot is a snapshot that is only there to be copied, and takes no other's place.
passing_snapshot() {
	mkdir -p $home
	passing=yes
	noted_snapshot "$1"
}

drop_passing() {
	rm -rf $unchecked.passing
	rmdir $home 2>/dev/null || :
}

# needs_room takes a directory and a count of bytes. It leaves room for the datastore, which may be on the same disk.
needs_room() {
	writable "$1/." || :
	free=$(df -Pk "$parent" | sed -n '2s/.* \([0-9][0-9]*\)  *[0-9-]*% .*/\1/p')
	needed=$(($2 / 1048576 + 256))
	[ $((free / 1024)) -ge $needed ] || fail "$1 needs $needed MiB free, and has $((free / 1024))"
}

# list_snapshots takes the node's name and the directories in its record. It prints
# two lines for each file: its SHA-256, size and name on the next host; and its path.
list_snapshots() {
	node=$1 && shift
	for entry in "$snapshots"/*; do
		case ${entry##*/} in
		from-*) list_tree "$entry" "${entry##*/}" ;;
		*) list_tree "$entry" "from-$node/${entry##*/}" ;;
		esac
	done
	engine_snapshots "$@" | sort -u | while IFS= read -r entry; do
		list_tree "$entry" "from-$node/${entry##*/}"
	done
}

list_tree() {
	if [ -d "$1" ]; then
		for child in "$1"/*; do list_tree "$child" "$2/${child##*/}"; done
	elif [ -f "$1" ] && [ "$1" = "${1%.part}" ]; then
		sum=$(sha256sum <"$1")
		printf '%s %s %s\n%s\n' "${sum%% *}" "$(stat -L -c %s "$1")" "$2" "$1"
	fi
}

# place_for takes a snapshot's SHA-256 and name, and prints where it is to go
# unless it is here already. Another file of that name stays as it is.
place_for() {
	for target in "$snapshots/$2" "$snapshots/$2.$1"; do
		! has_sum "$target" "$1" || return 0
		[ -e "$target" ] || break
	done
	printf '%s' "$target"
}

# receive_snapshot takes a SHA-256, a size and a path, and the file on stdin.
receive_snapshot() {
	umask 077
	dir=${3%/*}
	mkdir -p "$dir"
	rm -f "$dir"/.part.*
	needs_room "$dir" "$2"
	part=$dir/.part.$$
	trap 'rm -f "$part"' EXIT
	cat >"$part"
	has_sum "$part" "$1" || fail "it arrived incomplete or damaged"
	sync -d "$part"
	mv -fT "$part" "$3"
	sync -f "$dir"
}
