# shellcheck shell=sh disable=SC2154
# Reads and changes the policy store. Only SELinux's own tools write to it.

tagged() { [ ! -f "$2" ] || sed "s/^/$1 /;\$a\\" "$2"; }

# read_store prints tagged lines, or nothing on a host without SELinux. It
# first waits for any change that an earlier run left going.
read_store() {
	find_store || return 0
	job true
	echo configured
	tagged ledger "$held/ledger.json"
	tagged cli "$home/selinux/cargoship-state.json"
	tagged boolean "$store/booleans.local"
	tagged context "$store/file_contexts.local"
	tagged alias "$selinux_etc/$policy/booleans.subs_dist"
	! selinux_enabled || (cd "$selinux_fs/booleans" && grep -sH '' -- * | sed 's/^/live /')
	cd "$store/modules" || fail "the policy $policy has no store in $store; reinstall its package"
	sha256sum -- [0-9]*/*/cil | sed 's/^/module /'
	for file in disabled/*; do [ ! -e "$file" ] || echo "disabled ${file#*/}"; done
}

# read_policy_contexts prints the policy's own entries that may be for the given patterns.
read_policy_contexts() {
	find_store
	[ ! -f "$store/file_contexts" ] || printf '%s\n' "$@" | grep -F -f - "$store/file_contexts" || :
}

use_held() { find_store && use_state selinux && private_dir "$held"; }

# save_held replaces one of our files with stdin.
save_held() { use_held && private_dir "$(dirname "$held/$1")" && write_private "$held/$1"; }

# keep_module takes a priority and a name, copies that module out of the store,
# and prints the copy's name, which ends in its language.
keep_module() {
	use_held
	rm -rf "$held/before/$1/$2" && private_dir "$held/before/$1/$2" && cd "$held/before/$1/$2" || exit
	semodule -n -X "$1" --hll -E "$2" >&2
	sync -d ./* && cd "$held" && echo "before/$1/$2/"*
}

# change_modules takes semodule's arguments, which make one transaction.
change_modules() {
	use_held && cd "$held" || exit
	selinux_enabled || set -- -n "$@"
	job semodule "$@"
}

# change_settings takes semanage's commands on stdin, which make one transaction.
change_settings() {
	save_held new/settings
	selinux_enabled || set -- -N
	job import_settings "$@"
}

import_settings() { semanage import "$@" <"$held/new/settings"; }

# relabel takes pairs of how paths begin, and the pattern that they must match.
relabel() {
	selinux_enabled || return 0
	while [ $# -gt 0 ]; do
		{ find "$1"* -xdev \( -path /proc -o -path /sys \) -prune -o -print0 2>/dev/null || :; } |
			{ LC_ALL=C grep -zP -e "^(?:$2)\$" || :; } | xargs -0r restorecon -i --
		shift 2
	done
}

# finish_selinux takes on stdin what the probe is to find from now on.
finish_selinux() { save_held expected && rm -rf "$held/new"; }

drop_selinux() { use_state selinux && drop_state; }
