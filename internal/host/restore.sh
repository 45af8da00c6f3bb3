# shellcheck shell=sh disable=SC2154,SC2086,SC2034
# Taking a datastore off a controller, and putting another in its place.

# Where a backup's files are until the restore has ended.
incoming=$home/restore

# export_keys prints, for each file that the datastore is of no use without, its content and its path.
export_keys() {
	key_files | while IFS= read -r file; do
		[ -s "$file" ] || continue
		content=$(base64 -w0 <"$file")
		printf '%s %s\n' "$content" "$file"
	done
}

import_keys() {
	while read -r content file; do
		[ ! -f "$file" ] || [ "$(base64 -w0 <"$file")" != "$content" ] || continue
		mkdir -p "${file%/*}"
		printf %s "$content" | base64 -d | write_private "$file"
	done
}

# snapshot_files prints the size and path of each file of the snapshot that was noted.
snapshot_files() {
	read -r taken <$run_dir/snapshot
	rm $run_dir/snapshot
	for file in "$taken" "$taken/state.db" "$taken/state.db-wal"; do
		[ ! -f "$file" ] || stat -L -c '%s %n' "$file"
	done
}

expect_backup() { rm -rf $incoming && private_dir $incoming; }

# receive_backup takes a name, and on stdin a file followed by its SHA-256.
receive_backup() {
	staging=$incoming part=$incoming/$1.part
	trap 'rm -f "$part"' EXIT
	(umask 077 && cat >"$part") && seal=$(tail -c 64 "$part") && size=$(stat -c %s "$part") && [ "$size" -ge 64 ] ||
		fail "the upload arrived incomplete; is the disk full?"
	truncate -s $((size - 64)) "$part"
	keep "$1" "$seal"
}

keep_keys() { write_private $incoming/keys; }

# own_database prints etcd's, given the name that it is set aside under, or will be.
own_database() {
	for file in "$snapshots/$1/member/snap/db" "$snapshots/$1/etcd/member/snap/db" "$etcd_dir/member/snap/db"; do
		[ ! -f "$file" ] || { echo "$file" && return; }
	done
	fail "it has no etcd database in $etcd_dir, nor one set aside"
}

# restore_source takes the name of a backup's file, or else that for own_database.
restore_source() { if [ -n "$1" ]; then echo "$incoming/$1"; else own_database "$2"; fi; }

# check_restore takes the same. It prints a word if the revisions cannot be raised.
check_restore() {
	source=$(restore_source "$1" "$2")
	needs_room "$etcd_dir" "$(stat -L -c %s "$source")"
	can_restore "$source"
}

# set_aside takes a name among the snapshots. The first data that is put there stays.
set_aside() {
	aside=$snapshots/$1
	rm -rf "$snapshots"/before-restore-*.part # a run that was cut may have had another name
	if [ ! -d "$aside" ] && [ -n "$datastore" ]; then
		private_dir "$snapshots" && private_dir "$aside.part"
		datastore_paths | while IFS= read -r path; do
			[ ! -e "$path" ] || cp -al "$path" "$aside.part/" 2>/dev/null || { rm -rf "$aside.part/${path##*/}" && cp -a "$path" "$aside.part/"; }
		done
		export_keys | write_private "$aside.part/keys"
		sync -f "$aside.part"
		mv -T "$aside.part" "$aside"
		sync -f "$aside"
	fi
	datastore_paths | while IFS= read -r path; do
		if [ -d "$path" ]; then wipe "$path"; else rm -f "$path"; fi
	done
	writable "$etcd_dir/." || :
	sync -f "$parent"
}

# load takes the arguments of restore_source, and a word if the engine's files are new.
load() {
	source=$(restore_source "$1" "$2")
	[ -z "$1" ] || import_keys <$incoming/keys
	private_dir $incoming
	load_datastore "$source" "$3"
	writable "$etcd_dir/." || :
	sync -f "$parent"
}

# restored_revision takes a datastore's own. No cluster makes a million writes a
# second, so this is past all that any watcher has seen, after earlier restores too.
restored_revision() {
	by_clock=$(($(date +%s) * 1000000))
	echo $((by_clock > $1 ? by_clock : $1 + 1000000000))
}

end_restore() { rm -rf $incoming; }

# clear_node does not leave the pods of a Node that is gone to the collector, which takes a minute.
clear_node() {
	delete_node "$1"
	kube delete pods --all-namespaces --field-selector "spec.nodeName=$1" --force --grace-period=0 --wait=false
}
