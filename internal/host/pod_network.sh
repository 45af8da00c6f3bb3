# shellcheck shell=sh disable=SC2086
# Takes the pod network off a host. A packet rule is told by the chain that it
# is in or jumps to, and a chain by the whole of the name that its maker gives it.

# Kubernetes and kube-router end a name with 16 characters of base32.
kube_chains='KUBE-(SERVICES|EXTERNAL-SERVICES|NODEPORTS|POSTROUTING|FORWARD|MARK-MASQ|MARK-DROP|FIREWALL|PROXY-FIREWALL)
KUBE-(PROXY-CANARY|KUBELET-CANARY|IPTABLES-HINT|NODE-PORT|LOAD-BALANCER|SOURCE-RANGES-FIREWALL|IPVS-FILTER|IPVS-OUT-FILTER)
KUBE-(SVC|SVL|EXT|XLB|FW|SEP|POD-FW|NWPLCY)-[A-Z2-7]{16}
KUBE-ROUTER-(INPUT|FORWARD|OUTPUT|SERVICES)
KUBE-NWPLCY-(DEFAULT|COMMON|TAIL)
FLANNEL-(FWD|POSTRTG)
(OLD_)?CILIUM_(INPUT|OUTPUT|FORWARD|TRANSIENT_FORWARD|(PRE|POST|OUTPUT)_(raw|mangle|nat))'

# clear_pod_network removes the links and packet rules of the usual network plugins.
clear_pod_network() {
	unmount /run/netns/cni-
	rm -f /run/netns/cni-*
	for link in cni0 flannel.1 flannel-v6.1 flannel.4096 flannel-v6.4096 flannel-wg flannel-wg-v6 kube-ipvs0 \
		vxlan.calico vxlan-v6.calico cilium_host cilium_net cilium_vxlan cilium_wg0 nodelocaldns; do
		[ ! -e "/sys/class/net/$link" ] || ip link delete "$link" || :
	done
	for table in 'ip kube-proxy' 'ip6 kube-proxy' 'ip flannel-ipv4' 'ip6 flannel-ipv6'; do
		nft delete table $table 2>/dev/null || :
	done
	for tool in iptables ip6tables; do
		for table in $("$tool-save" 2>/dev/null | sed -n 's/^\*//p'); do
			removals=$(pod_rule_removals "$("$tool-save" -t "$table")")
			[ -z "$removals" ] || printf '*%s\n%s\nCOMMIT\n' "$table" "$removals" | "$tool-restore" -w -n || :
		done
	done
}

# pod_rule_removals takes a saved table, and prints the commands that delete the
# pod network's chains and the jumps to them. A jump is the end of its line.
pod_rule_removals() {
	chains=$(printf '%s\n' "$1" | sed -n 's/^:\([^ ]*\) - .*/\1/p' | grep -xE "$(pod_chain_patterns "$1")") || return 0
	any=$(printf '%s\n' "$chains" | paste -sd '|')
	printf '%s\n' "$1" | grep -E "^-A .* -[jg] [^ ]+\$" | while IFS= read -r rule; do
		chain=${rule#-A } && chain=${chain%% *}
		case "|$any|" in *"|$chain|"*) ;; *"|${rule##* }|"*) printf '%s\n' "-D ${rule#-A }" ;; esac
	done
	printf -- '-F %s\n' $chains
	printf -- '-X %s\n' $chains
}

pod_chain_patterns() {
	printf '%s\n' "$kube_chains"
	# Where Calico runs it claims the whole prefix, and deletes any chain there that it did not make.
	if printf '%s\n' "$1" | grep -qE '^:cali-(INPUT|PREROUTING) '; then echo 'cali-[A-Za-z0-9_./:-]+'; fi
	# Podman, nerdctl and Nomad use the same CNI plugins, which label each jump with its container.
	shared=
	while read -r id chain; do
		case ${#id}:$id in
		0:) ;;
		64:*[!0-9a-f]*) shared=yes ;;
		64:*) if [ -e "/var/lib/containers/storage/overlay-containers/$id" ]; then shared=yes; else echo "$chain"; fi ;;
		*) shared=yes ;;
		esac
	done <<-JUMPS
		$(printf '%s\n' "$1" | sed -nE 's/^-A .* id: \\"([^\\ ]+)\\"" .*-j (CNI-((DN|SN)-[0-9a-f]{21}|[0-9a-f]{24}))$/\1 \2/p')
	JUMPS
	[ -n "$shared" ] || echo 'CNI-HOSTPORT-(DNAT|SNAT|SETMARK|MASQ)'
}

# release_addresses ends kube-vip so that it gives up the addresses that it holds,
# and takes the API's away in case it does not. A killed one leaves them all.
release_addresses() {
	for process in /proc/[0-9]*; do
		read -r name 2>/dev/null <"$process/comm" && [ "$name" = kube-vip ] || continue
		held=$(tr '\0' '\n' <"$process/environ" | sed -nE 's/^(vip_)?address=//p' | tr , ' ') || :
		kill "${process#/proc/}" 2>/dev/null || :
		for _ in 1 2 3 4 5 6 7 8 9 10; do [ ! -e "$process" ] || sleep 0.5; done
		kill -9 "${process#/proc/}" 2>/dev/null || :
		for address in $held; do
			ip -o address show to "$address" 2>/dev/null | while read -r _ link _ prefix _; do ip address delete "$prefix" dev "$link"; done
		done
	done
}
