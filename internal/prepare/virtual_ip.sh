# shellcheck shell=sh disable=SC2154
# Sets up the service that holds the API's address.

# check_free takes an address, a link, and the controllers, one of which may have come to hold it a moment ago.
# The kernel asks everyone on the link, since a host need not have arping or ping. An answer over IPv6 names no card.
check_free() {
	address=$1 link=$2 everyone=ff:ff:ff:ff:ff:ff && shift 2
	ip neighbour replace "$address" dev "$link" lladdr $everyone nud probe
	sleep 1.5
	card=$(ip neighbour show "$address" dev "$link" | sed -n -e "/$everyone.* STALE/d" -e 's/.*lladdr \([^ ]*\).* \(REACHABLE\|STALE\).*/\1/p')
	ip neighbour delete "$address" dev "$link" 2>/dev/null || :
	[ -n "$card" ] || return 0
	for peer; do ! ip neighbour show "$peer" | grep -qF "lladdr $card" || return 0; done
	fail "another machine answers for $address, so it was not claimed. Choose a free address for virtual_ip"
}

# apply_virtual_ip takes the address, keepalived's settings, the watcher and the unit. New settings alone cost no handover.
apply_virtual_ip() {
	use_state virtual_ip
	printf %s "$2" | write_private "$state/keepalived.conf"
	if [ "$(cat "$state/address" "$state/watcher" "$address_unit" 2>/dev/null)" = "$(printf '%s\n%s%s' "$1" "$3" "$4")" ] &&
		systemctl -q is-active cargoship-address; then
		systemctl enable cargoship-address 2>&1
		systemctl reload cargoship-address
		return
	fi
	systemctl stop cargoship-address 2>/dev/null || :
	echo "$1" | write_private "$state/address"
	printf %s "$3" | write_private "$state/watcher"
	printf %s "$4" | write_private "$state/unit"
	write_file "$address_unit" 644 <"$state/unit"
	systemctl daemon-reload
	systemctl enable --now cargoship-address 2>&1
}

undo_virtual_ip() {
	use_state virtual_ip
	systemctl disable --now cargoship-address 2>/dev/null || :
	rm -f "$address_unit"
	systemctl daemon-reload
	drop_state
}
