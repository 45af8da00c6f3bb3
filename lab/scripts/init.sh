#!/bin/sh
# Runs as PID 1 of a host, and becomes systemd.
set -eu

# Most sysctls are the real machine's. Only the network's belong to this host.
mount --bind /proc/sys /proc/sys
mount --bind /proc/sys/net /proc/sys/net
mount -o remount,bind,ro /proc/sys
echo 0 >/proc/sys/net/ipv4/ip_forward
echo 0 >/proc/sys/net/ipv6/conf/all/forwarding

# The kubelet insists on setting the first six, so it gets plain files to write to.
mkdir /run/sysctl
for key in vm/overcommit_memory vm/panic_on_oom kernel/panic kernel/panic_on_oops \
	kernel/keys/root_maxkeys kernel/keys/root_maxbytes kernel/random/boot_id; do
	[ -e "/proc/sys/$key" ] || continue
	file=/run/sysctl/${key##*/}
	cat "/proc/sys/$key" >"$file"
	mount --bind "$file" "/proc/sys/$key"
done
cat /proc/sys/kernel/random/uuid >/run/sysctl/boot_id

# Its unit is masked so that this runs only now, when all that it can write is this host's own.
/lib/systemd/systemd-sysctl 2>/dev/null || :

mount --make-rshared /
ln -s /dev/null /dev/kmsg
exec /sbin/init
