package lab

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

func (l *Lab) hostDir(host string) string { return filepath.Join(l.dir, "hosts", host) }

// createDisk gives a host the files that set it apart from the image, discarding any it had.
func (l *Lab) createDisk(ctx context.Context, host string) error {
	dir := l.hostDir(host)
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	for _, sub := range []string{"upper", "work", "rootfs"} {
		if err := os.MkdirAll(filepath.Join(dir, sub), 0o755); err != nil {
			return err
		}
	}
	// /var is a real directory, because containerd's overlays cannot sit on an overlay.
	if err := run(ctx, "cp", "-a", filepath.Join(l.image, "var"), filepath.Join(dir, "var")); err != nil {
		return err
	}

	authorized, err := os.ReadFile(l.KeyPath + ".pub")
	if err != nil {
		return err
	}
	upper := filepath.Join(dir, "upper")
	if err := writeTree(upper, map[string]string{
		"etc/hostname": host + "\n",
		"etc/hosts":    fmt.Sprintf("127.0.0.1\tlocalhost\n127.0.1.1\t%s\n::1\tlocalhost\n", host),
		"etc/ssh/sshd_config.d/lab.conf": "AuthorizedKeysFile .ssh/authorized_keys /etc/ssh/authorized_keys/%u\n" +
			"HostKey /etc/ssh/ssh_host_ed25519_key\nHostKey /etc/ssh/ssh_host_ecdsa_key\n",
		"etc/ssh/authorized_keys/root": string(authorized),
		"etc/ssh/authorized_keys/ops":  string(authorized),
	}); err != nil {
		return err
	}
	if err := writeEd25519Key(filepath.Join(upper, "etc/ssh/ssh_host_ed25519_key")); err != nil {
		return err
	}
	if err := writeECDSAKey(filepath.Join(upper, "etc/ssh/ssh_host_ecdsa_key")); err != nil {
		return err
	}
	if host == balancerHost {
		if err := l.installBalancer(upper); err != nil {
			return err
		}
	}
	// Under a strict umask, ops could not enter its own root directory.
	return run(ctx, "find", upper, "(", "-type", "d", "-o", "-type", "f", "!", "-name", "*_key", ")",
		"-exec", "chmod", "go+rX", "{}", "+")
}

// writeTree writes files, given by their path under root.
func writeTree(root string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}
