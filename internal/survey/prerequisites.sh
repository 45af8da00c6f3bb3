# shellcheck shell=sh disable=SC2154
if [ -z "$joined" ]; then
	section prerequisites
	needs() { command -v "$1" >/dev/null || [ -x "/usr/sbin/$1" ] || [ -x "/sbin/$1" ] || echo "no-$1"; }
	needs iptables
	[ ! -d /sys/kernel/security/apparmor ] || needs apparmor_parser
	for link in /etc/systemd/system/*.wants/nm-cloud-setup.*; do [ ! -L "$link" ] || echo cloud-setup; done
	slurp /sys/fs/selinux/enforce
	[ "$text" != "1$newline" ] || echo enforcing
	section policies
	for name in k3s rke2; do
		for module in /var/lib/selinux/*/active/modules/*/"$name" /etc/selinux/*/active/modules/*/"$name"; do [ ! -d "$module" ] || echo "$name"; done
	done
fi
