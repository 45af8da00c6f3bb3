# shellcheck shell=sh disable=SC2154
# RKE2 looks for etcd in the local files only, whatever a directory service has.

apply_account() {
	use_state account
	grep -q ^etcd: /etc/group || { : >"$state/group" && groupadd --system etcd; }
	grep -q ^etcd: /etc/passwd || { : >"$state/user" && useradd --system --no-create-home --shell /sbin/nologin --gid etcd etcd; }
}

undo_account() {
	use_state account
	[ ! -e "$state/user" ] || ! grep -q ^etcd: /etc/passwd || userdel etcd
	[ ! -e "$state/group" ] || ! grep -q ^etcd: /etc/group || groupdel etcd
	drop_state
}
