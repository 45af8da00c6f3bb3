package lab

import (
	"context"
	_ "embed"
)

var (
	//go:embed scripts/debian.sh
	debianScript string
	//go:embed scripts/rootfs.sh
	rootfsScript string
)

// hostImage returns the root file system that every host is an overlay of.
func hostImage(ctx context.Context) (string, error) {
	const include = "--include=systemd,systemd-sysv,dbus,openssh-server,openssl,sudo,iproute2,iptables,procps,kmod," +
		"conntrack,nftables,ufw,firewalld,haproxy,keepalived,rpm,dnf,dnf-plugins-core,strace,zsh,tcsh"
	if err := installPrograms(ctx); err != nil {
		return "", err
	}
	return cached(ctx, "host-image", []string{debianScript, rootfsScript, include}, func(dir string) error {
		if err := runScript(ctx, "debian.sh", debianScript, dir, "--variant=minbase", include); err != nil {
			return err
		}
		return runScript(ctx, "rootfs.sh", rootfsScript, dir)
	})
}

// containerRuntime returns a tree holding Debian's containerd, runc and CNI plugins, and the C library they use.
func containerRuntime(ctx context.Context) (string, error) {
	const include = "--include=containerd,runc,containernetworking-plugins"
	if err := installPrograms(ctx); err != nil {
		return "", err
	}
	return cached(ctx, "container-runtime", []string{debianScript, include}, func(dir string) error {
		return runScript(ctx, "debian.sh", debianScript, dir, "--variant=extract", include)
	})
}
