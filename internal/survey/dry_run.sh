# shellcheck shell=sh
# Has the API judge objects, and store none.

dry_run() {
	{ printf '%s\n' "$@" | kube --request-timeout=20s apply --server-side --force-conflicts --field-manager cargoship --dry-run=server -f - >/dev/null; } 2>&1
}

# probe_drafts takes documents. kubectl does not always say which one it complains of, so
# a batch that fails is halved until that is plain. $first is the place of a batch's first.
probe_drafts() {
	complaint=$(dry_run "$@") && return
	if [ $# = 1 ]; then
		section rejected "$first"
		printf '%s\n' "$complaint"
		return
	fi
	half=$(($# / 2)) i=0
	(for draft; do
		shift
		[ $((i += 1)) -gt $half ] || set -- "$@" "$draft"
	done && probe_drafts "$@")
	shift $half
	(first=$((first + half)) && probe_drafts "$@")
}
