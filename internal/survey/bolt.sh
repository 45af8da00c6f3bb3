# shellcheck shell=sh disable=SC2154
# Reading etcd's database where there is no tool for it.

# bolt_values takes a database, a key of its own and a count of bytes. It prints the offset and the hex of
# what follows the key, for each copy of its page. It finds none with a grep that cannot give offsets.
bolt_values() {
	LC_ALL=C grep -zaboF "$2" "$1" 2>/dev/null | tr '\0' '\n' | while IFS=: read -r offset _; do
		offset=$((offset + ${#2}))
		echo "$offset $(od -An -v -tx1 -j $offset -N "$3" "$1" | tr -d ' \n')"
	done
}

probe_applied() { section applied && bolt_values "$etcd_dir/member/snap/db" consistent_index 8; }
