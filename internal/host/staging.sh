# shellcheck shell=sh disable=SC2154,SC3045
# Receiving files. Each has its staging name only once it is whole, right and on the disk.

staging=$home/staging

# has_sum takes a file and a SHA-256. It prefers openssl, which uses the
# processor's SHA instructions where many builds of sha256sum do not.
has_sum() {
	[ -f "$1" ] || return 1
	found=$(openssl dgst -sha256 -r <"$1" 2>/dev/null) || found=$(sha256sum <"$1") || return 1
	[ "${found%% *}" = "$2" ]
}

# unstaged takes triples for lacking, and drops whatever else an earlier run staged.
unstaged() {
	private_dir "$staging"
	for file in "$staging"/*; do
		name=${file##*/}
		case " $* " in *" ${name%.*} "*) ;; *) rm -f "$file" ;; esac
	done
	while [ $# -gt 0 ]; do
		writable "$2" || fail "$2 cannot be written, since $parent is read-only"
		lacking "$1" "$2" "$3"
		shift 3
	done
}

# lacking takes a staging name, a target and a SHA-256. Unless that file is staged or
# in place, it prints the name and the number of bytes that a cut transfer has left.
lacking() {
	part=$staging/$1.part
	[ -f "$staging/$1.sum" ] && read -r seal <"$staging/$1.sum" && has_sum "$staging/$1" "$seal" && return
	rm -f "$staging/$1" "$staging/$1.sum"
	if has_sum "$2" "$3"; then rm -f "$part" && return; fi
	# What wrote it may still be there, and must not reach the file that is checked.
	[ ! -f "$part" ] || flock -n "$part" true || { cp "$part" "$staging/$1.copy" && mv "$staging/$1.copy" "$part"; } || rm -f "$part" "$staging/$1.copy"
	if [ -f "$part" ]; then echo "$1 $(stat -c %s "$part")"; else echo "$1 0"; fi
}

unstage() { for name; do rm -f "$staging/$name" "$staging/$name.sum"; done; }

# extend takes a staging name and the bytes that have come of it, and has descriptor 7 add to those.
extend() {
	part=$staging/$1.part
	(umask 077 && : >>"$part")
	exec 7>>"$part"
	flock -n 7 && [ "$(stat -c %s "$part")" = "$2" ] || fail "something else has written to $part"
}

# keep takes a staging name and a SHA-256. It exits with 65 if the content is another.
keep() {
	part=$staging/$1.part
	sync -d "$part" &
	has_sum "$part" "$2" || { rm -f "$part" && echo "it arrived incomplete or damaged" >&2 && exit 65; }
	wait $! || { rm -f "$part" && fail "it could not be written to the disk"; }
	echo "$2" >"$staging/$1.sum"
	sync -d "$staging/$1.sum"
	mv "$part" "$staging/$1"
}

# receive takes a staging name, the bytes that have come, a SHA-256 and the whole size, and the rest on stdin.
receive() {
	extend "$1" "$2"
	cat >&7 || { rm -f "$part" && fail "it could not be written; is the disk full?"; }
	[ "$(stat -c %s "$part")" -ge "$4" ] || fail "the transfer was cut short"
	keep "$1" "$3"
}
