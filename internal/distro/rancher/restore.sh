# shellcheck shell=sh disable=SC2154,SC2086
# What a backup and a restore do on a server of k3s or RKE2.

key_files() {
	printf '%s\n' $etc/token $etc/agent-token "$data_dir/server/token" "$data_dir/server/agent-token" \
		"$tls"/*-ca.crt "$tls"/*-ca.key "$tls"/etcd/*-ca.crt "$tls"/etcd/*-ca.key "$tls/service.key" "$data_dir"/server/cred/encryption-*.json
}

datastore_paths() { printf '%s\n' "$etcd_dir" "$data_dir"/server/db/state.db*; }

use_server() {
	use_role server
	read_unit "$units"
	override=/run/systemd/system/$units.service.d/zzz-restore.conf
}

# run_with takes settings of a unit and flags, for the server's next starts. Its own flags and environment stay.
run_with() {
	mkdir -p "${override%/*}"
	printf '[Service]\n%bExecStart=\nExecStart=%s %s\n' "$1" "$unit_command" "$2" | write_private "$override"
	systemctl daemon-reload
}

end_override() {
	rm -f "$override"
	rmdir "${override%/*}" 2>/dev/null || :
	systemctl daemon-reload
}

# halt_engine also ends the pods of RKE2, where etcd is one of them.
halt_engine() {
	use_server
	systemctl disable --now "$units" 2>&1
	[ ! -f "$override" ] || end_override
	[ "$product" = k3s ] || stop_pods
}

# compactions prints where a database has the revision of its last compaction, and that in hex.
compactions() { bolt_values "$1" finishedCompactRev 17 | sed -n 's/5f0\{16\}$//p'; }

can_restore() {
	use_server
	case $unit_command in "$binary"[[:space:]]*) ;; *) fail "$units does not start $binary itself, so the flags of a restore cannot be added to it" ;; esac
	[ -n "$(compactions "$1")" ] || echo unraised
}

# shellcheck disable=SC2059
unhex() { for byte in $(echo "$1" | sed 's/../& /g'); do printf "\\$(printf %03o "0x$byte")"; done; }

# raise_revision takes a database. The engine has no flag for it, but etcd goes on from
# its last compaction if that is past its last write, and refuses every earlier watch.
raise_revision() {
	compactions "$1" | while read -r offset revision; do
		unhex "$(printf %016x "$(restored_revision $((0x$revision)))")" | dd of="$1" bs=1 seek="$offset" conv=notrunc 2>/dev/null
	done
}

# load_datastore takes a snapshot, a member's database or one of SQLite.
load_datastore() {
	use_server
	restore_tokens
	private_dir "$data_dir/server/db"
	if [ "${1##*/}" = state.db ]; then
		for file in "$1-wal" "$1"; do [ ! -f "$file" ] || cp -p "$file" "$data_dir/server/db/"; done
		return
	fi
	ready=$incoming/etcd.db
	[ "$1" = $ready ] || (umask 077 && cp "$1" $ready)
	size=$(stat -c %s $ready)
	truncate -s $((size - size % 512)) $ready
	raise_revision $ready
	sum=$(openssl dgst -sha256 -r <$ready 2>/dev/null) || sum=$(sha256sum <$ready)
	unhex "${sum%% *}" >>$ready
	rm -f "$data_dir/server/db/reset-flag"
	trap end_override EXIT
	run_with 'Type=oneshot\nRestart=no\n' "--server= --cluster-reset --cluster-reset-restore-path=$ready --etcd-s3=false"
	systemctl reset-failed "$units" 2>/dev/null || :
	systemctl start "$units" || fail "$(unit_journal)"
	[ "$product" = k3s ] || stop_pods
	[ -d "$etcd_dir/member/wal" ] || fail "the reset left no data in $etcd_dir"
}

# revive takes the seconds to wait, the seed's URL unless this is it, and more flags. The unit is
# enabled only afterwards, and stopped at a failure: a server that started with no data and nobody to join would be a second cluster.
revive() {
	use_server
	restore_tokens
	rm -f "$data_dir/server/db/reset-flag"
	helper=''
	trap '[ $? = 0 ] || halt_engine || :; end_override; [ -z "$helper" ] || kill $helper 2>/dev/null || :' EXIT
	run_with '' "--server=$2 $3"
	if [ -z "$2" ]; then
		systemctl stop "$units"
		forget_passwords "$1" &
		helper=$!
	fi
	start_unit "$1"
	systemctl enable "$units" 2>&1
	[ -z "$helper" ] || wait $helper || fail "the passwords of its nodes could not be deleted"
}

# forget_passwords takes the seconds to keep trying. The data may have those of earlier machines of the same names.
forget_passwords() {
	deadline=$(($(date +%s) + $1))
	until names=$(kube --request-timeout=20s -n kube-system get secrets -o name) &&
		names=$(printf '%s\n' "$names" | sed -n "/\.node-password\.$product\$/p") &&
		{ [ -z "$names" ] || kube -n kube-system delete --ignore-not-found --wait=false $names; }; do
		[ "$(date +%s)" -lt $deadline ] || return 1
		sleep 1
	done >/dev/null 2>&1
}
