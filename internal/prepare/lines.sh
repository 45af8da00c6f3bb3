# shellcheck shell=sh disable=SC2154
# Keeps a block of lines in a file that is not ours.

read_lines() { [ ! -e "$1" ] || cat "$1"; }

# write_lines takes a task, its file and its block, which is empty to undo it.
# The file's whole content is on stdin.
write_lines() {
	use_state "$1"
	[ -e "$2" ] || : >"$state/made"
	rewrite "$2"
	if [ -n "$3" ]; then
		printf '%s' "$3" | write_private "$state/block"
	else
		[ ! -e "$state/made" ] || [ -s "$2" ] || rm -f "$2"
		drop_state
	fi
}
