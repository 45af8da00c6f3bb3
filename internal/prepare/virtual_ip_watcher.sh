# shellcheck shell=sh disable=SC2154
# Runs keepalived for as long as this host's own API server is ready. The engine's detection comes before it.

state=/var/lib/cargoship/prepared/virtual_ip pids=/run/cargoship-address
read -r address <$state/address
keeper='' misses=0

# release has keepalived tell the others to take over at once, and takes the address away in case it was killed.
release() {
	[ -z "$keeper" ] || { kill "$keeper" && wait "$keeper"; } 2>/dev/null
	keeper=''
	ip -o address show to "$address" | while read -r _ link _ prefix _; do
		case $prefix in */32 | */128) ip address delete "$prefix" dev "$link" ;; esac
	done
}

# demote gives the address a lifetime, of 60 years. Flannel would take a permanent one for the node's own, over one from DHCP.
demote() {
	case $address in *:*) preferred='0 nodad' ;; *) preferred=1900000000 ;; esac
	ip -o address show to "$address" | while read -r _ link _ prefix _; do
		# shellcheck disable=SC2086
		ip address change "$prefix" dev "$link" valid_lft 1900000000 preferred_lft $preferred
	done
}

[ "$1" != demote ] || { demote && exit 0; } || exit
release
[ "$1" != release ] || exit 0
trap 'release; exit 0' TERM
trap '[ -z "$keeper" ] || kill -HUP "$keeper"' HUP
trap release USR1

while :; do
	[ -n "$keeper" ] || find_engine
	if [ -n "$engine" ] && kube --request-timeout=2s get --raw /readyz >/dev/null 2>&1; then
		misses=0
		[ -z "$keeper" ] || [ -d "/proc/$keeper" ] || release
		if [ -z "$keeper" ] && command -v keepalived >/dev/null; then
			keepalived --dont-fork --vrrp --use-file $state/keepalived.conf --pid $pids/main.pid --vrrp_pid $pids/vrrp.pid &
			keeper=$!
		fi
		pause=2
	else
		misses=$((misses + 1)) pause=1
		[ $misses -lt 2 ] || [ -z "$keeper" ] || { echo "its API server is not ready" && release; }
	fi
	sleep $pause &
	wait $!
done
