# shellcheck shell=sh disable=SC2154
# Reads firewalld, from its files and the kernel: firewall-cmd is slow to start.

firewalld_policies=/etc/firewalld/policies

has_firewalld() { command -v firewall-cmd >/dev/null; }

runs_firewalld() { unit_runs firewalld; }

survey_firewalld() {
	survey_gate
	[ ! -d /usr/lib/firewalld/policies ] || echo policies
	for file in /usr/lib/firewalld/zones/*.xml /etc/firewalld/zones/*.xml; do
		[ ! -f "$file" ] || { file=${file##*/} && echo "zone ${file%.xml}"; }
	done
}

# Rules of one priority are in no fixed order.
live_firewalld() {
	live_gate firewalld
	rules=$(our_nft_rules inet firewalld 2>/dev/null | grep '^inet:firewalld:filter_[^ ]*cargoship_[^ ]*_\(pre\|deny\|allow\|post\) ' | sort)
	[ -z "$rules" ] || { echo "$rules" && return; }
	# It may use iptables, or the host may lack nft.
	firewall-cmd --list-all-policies | sed -n '/^cargoship_.*(active)/,/^$/p' | sort
}

saved_firewalld() {
	saved_gate firewalld
	for kept in "$firewall_kept"/firewalld/*.xml; do
		slurp "$kept" && written=$text
		slurp "$firewalld_policies/${kept##*/}"
		[ "$text" = "$written" ] || drifted "$firewalld_policies/${kept##*/}"
	done
}
