#!/bin/sh
# Usage: vm.sh DIR TEXT_OF_DEBIAN_SH
# Makes the disk, kernel and initrd of a virtual machine that enforces SELinux and runs fapolicyd.
set -eu
dir=$1 root=$1/root

packages=systemd,systemd-sysv,dbus,udev,openssh-server,sudo,iproute2,iptables,procps,kmod,conntrack,netbase,linux-image-cloud-amd64
packages=$packages,selinux-policy-default,selinux-basics,policycoreutils,policycoreutils-python-utils,fapolicyd
sh -c "$2" debian.sh "$root" --variant=minbase --include=$packages

# Each machine learns what sets it apart from its kernel's command line.
cat >"$root/usr/sbin/lab-boot" <<'BOOT'
#!/bin/sh -e
for word in $(cat /proc/cmdline); do
	case $word in
	lab.address=*) ip address add "${word#*=}" dev eth0 && ip link set eth0 up ;;
	lab.gateway=*) ip route add default via "${word#*=}" ;;
	lab.key=*) echo "ssh-ed25519 ${word#*=}" >/etc/ssh/lab_keys ;;
	esac
done
[ -f /etc/ssh/ssh_host_ed25519_key ] || ssh-keygen -q -t ed25519 -N '' -f /etc/ssh/ssh_host_ed25519_key
restorecon -R /etc/ssh
BOOT
chmod +x "$root/usr/sbin/lab-boot"
printf '[Unit]\nBefore=ssh.service network.target\nRequires=sys-subsystem-net-devices-eth0.device\nAfter=sys-subsystem-net-devices-eth0.device\n[Service]\nType=oneshot\nExecStart=/usr/sbin/lab-boot\n[Install]\nWantedBy=multi-user.target\n' \
	>"$root/etc/systemd/system/lab-boot.service"
printf 'AuthorizedKeysFile /etc/ssh/lab_keys\nHostKey /etc/ssh/ssh_host_ed25519_key\n' >"$root/etc/ssh/sshd_config.d/lab.conf"
chroot "$root" useradd --create-home --shell /bin/bash --password '*' ops
echo 'ops ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/ops"
echo '/dev/vda / ext4 defaults 0 0' >"$root/etc/fstab"
printf '127.0.0.1 localhost c1\n' >"$root/etc/hosts"
: >"$root/etc/machine-id"
rm -f "$root/etc/resolv.conf" "$root/etc/hostname" "$root"/etc/ssh/ssh_host_* "$root/etc/apt/apt.conf.d/99mmdebstrap"
: >"$root/etc/resolv.conf"

# This fapolicyd cannot ask dpkg what to trust, so the system's own directories stand for that.
rm -f "$root"/etc/fapolicyd/rules.d/* "$root/etc/fapolicyd/fapolicyd.rules"
mkdir -p "$root/etc/fapolicyd/rules.d"
for own in bin sbin lib lib64 libexec share; do echo "allow perm=any all : dir=/usr/$own/"; done >"$root/etc/fapolicyd/rules.d/42-system.rules"
printf 'deny_syslog perm=execute all : all\nallow perm=open all : all\n' >"$root/etc/fapolicyd/rules.d/90-deny.rules"
sed -i 's/^trust *=.*/trust = file/' "$root/etc/fapolicyd/fapolicyd.conf"
chroot "$root" systemctl enable lab-boot.service fapolicyd.service
chroot "$root" systemctl mask apt-daily.timer apt-daily-upgrade.timer

sed -i 's/^SELINUX=.*/SELINUX=enforcing/' "$root/etc/selinux/config"
# Debian's policy has no module for fapolicyd, and would not let it watch.
echo '(allow initrc_t file_type (dir (watch_mount watch_with_perm watch_sb)))' >"$root/fapolicyd.cil"
chroot "$root" semodule -n -i /fapolicyd.cil
rm "$root/fapolicyd.cil"
# setfiles labels through /proc.
unshare --mount chroot "$root" sh -ec 'mount -t proc proc /proc; setfiles -m -F -e /proc /etc/selinux/default/contexts/files/file_contexts /'

cp "$root"/boot/vmlinuz-* "$dir/kernel"
cp "$root"/boot/initrd.img-* "$dir/initrd"
mke2fs -q -t ext4 -d "$root" "$dir/disk" 12G
rm -rf "$root"
