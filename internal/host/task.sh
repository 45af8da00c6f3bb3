# shellcheck shell=sh disable=SC2154,SC2034
# What the tasks that prepare a host have in common.

# use_state takes a task's name, and sets $state to its directory.
use_state() { state=$home/prepared/$1 && private_dir "$home/prepared" && private_dir "$state"; }

# drop_state ends the undoing of a task.
drop_state() { rm -rf "$state" && { rmdir "$home/prepared" 2>/dev/null || :; }; }

# fill_part writes stdin to $part, or leaves nothing, as on a full disk.
fill_part() { { cat >"$part" && sync -d "$part"; } || { rm -f "$part" && exit 1; }; }

# write_file takes a path and a mode, and replaces the file with stdin, whole or not at all.
write_file() {
	make_dir "${1%/*}"
	part=${1%/*}/.cargoship-part
	fill_part
	chmod "$2" "$part"
	mv -f "$part" "$1"
	! command -v restorecon >/dev/null || restorecon "$1" || :
}

# rewrite replaces the content of a file that is not ours with stdin. It keeps
# its owner, mode and label, and works on a link and on a bind mount, which
# cannot be renamed over.
rewrite() {
	target=$(readlink -f "$1") && part=${target%/*}/.cargoship-part
	if [ -f "$target" ]; then cp -a "$target" "$part"; else (umask 022 && : >"$part"); fi || { rm -f "$part" && exit 1; }
	fill_part
	mv -f "$part" "$target" 2>/dev/null || { cat "$part" >"$target" && rm "$part"; }
}
