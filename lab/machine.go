package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Supported says in one line why this process cannot run a lab, or returns nil.
func Supported() error {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" || os.Geteuid() != 0 {
		return errors.New("the lab needs root on x86-64 Linux, because it boots hosts in namespaces")
	}
	return nil
}

// installPrograms installs what the lab itself runs.
func installPrograms(ctx context.Context) error {
	return Install(ctx, map[string]string{
		"mmdebstrap": "mmdebstrap", "runc": "runc", "ip": "iproute2", "unshare": "util-linux",
		"/usr/share/keyrings/debian-archive-keyring.gpg": "debian-archive-keyring",
	})
}

// Install takes Debian's packages by a program or file that each holds, and installs those that this machine lacks.
func Install(ctx context.Context, packages map[string]string) error {
	if err := Supported(); err != nil {
		return err
	}
	return locked(ctx, "apt", func() error {
		var missing []string
		for held, pkg := range packages {
			if _, err := exec.LookPath(held); err != nil && (!filepath.IsAbs(held) || !exists(held)) {
				missing = append(missing, pkg)
			}
		}
		if len(missing) == 0 {
			return nil
		}
		list := strings.Join(missing, ", ")
		if _, err := exec.LookPath("apt-get"); err != nil {
			return fmt.Errorf("the lab needs %s, and there is no apt-get to install them with", list)
		}
		fmt.Fprintf(os.Stderr, "lab: installing %s with apt-get\n", list)
		// One broken third-party source fails the update, though the install may well succeed.
		updateErr := run(ctx, "apt-get", "update")
		install := []string{
			"env", "DEBIAN_FRONTEND=noninteractive",
			"apt-get", "-o", "DPkg::Lock::Timeout=300", "install", "--yes", "--no-install-recommends",
		}
		if err := run(ctx, append(install, missing...)...); err != nil {
			return errors.Join(updateErr, err)
		}
		return nil
	})
}
