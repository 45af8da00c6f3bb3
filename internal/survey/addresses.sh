# shellcheck shell=sh disable=SC2154
section addresses
ip -o address show scope global || hostname -I
if [ -z "$joined" ]; then
	section routes-4 && ip -4 -o route show table all type unicast
	section routes-6 && ip -6 -o route show table all type unicast
	section virtual
	for link in /sys/class/net/*; do
		read -r kind <"$link/type" || continue
		# The kernel's numbers for Ethernet and InfiniBand.
		case $kind in 1 | 32) virtual= ;; *) virtual=yes ;; esac
		[ ! -e "$link/tun_flags" ] || virtual=yes
		if [ -d "$link/bridge" ]; then
			virtual=yes
			for port in "$link"/brif/*; do
				case ${port##*/} in '*' | veth* | tap* | vnet* | virbr*) ;; *) virtual= ;; esac
			done
		fi
		[ -z "$virtual" ] || echo "${link##*/}"
	done
fi
