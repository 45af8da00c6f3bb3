# shellcheck shell=sh
# Sets a lab host up as a site would. It takes a firewall or "off", and the last
# part of the host's address. Each firewall admits SSH and ports 9002 and 9005.

# The host listens, has an IPv6 address, and routes for a network namespace in the pod range.
cat >/opt/listen <<LISTEN
ip address add fd00:1::$2/64 dev eth0 nodad
ip netns add pod
ip link add pod0 type veth peer eth0 netns pod
ip address add 10.42.2$2.1/24 dev pod0 && ip link set pod0 up
ip -n pod address add 10.42.2$2.2/24 dev eth0 && ip -n pod link set eth0 up && ip -n pod route add default via 10.42.2$2.1
ip netns exec pod python3 /opt/ports.py &
exec python3 /opt/ports.py
LISTEN
printf '[Service]\nExecStart=/bin/sh /opt/listen\n[Install]\nWantedBy=multi-user.target\n' >/etc/systemd/system/listen.service
systemctl enable --now listen

case $1 in
nftables)
	cat >/etc/nftables.conf <<-'RULES'
		flush ruleset
		table inet site {
			chain inbound {
				type filter hook input priority filter; policy drop;
				ct state established,related accept
				iif lo accept
				meta l4proto ipv6-icmp accept
				tcp dport { 22, 9002, 9005 } accept
			}
			chain routed {
				type filter hook forward priority filter; policy drop;
			}
		}
	RULES
	systemctl enable --now nftables
	;;
ufw)
	ufw allow 22,9002,9005/tcp
	ufw --force enable
	systemctl enable ufw
	;;
firewalld)
	firewall-offline-cmd --add-port 9002/tcp --add-port 9005/tcp
	systemctl enable --now firewalld
	;;
esac
