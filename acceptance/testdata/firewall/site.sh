# shellcheck shell=sh
# Starts the firewall that it is given, as a site would. Each admits SSH and ports 9002 and 9005.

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
