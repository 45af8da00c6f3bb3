package lab

import (
	"context"
	_ "embed"
	"os"
	"path/filepath"
)

var (
	//go:embed scripts/hardening.sh
	hardeningScript string
	//go:embed scripts/policy.cil
	basePolicy string
)

// Harden gives a host SELinux's tools, a small policy store, and fapolicyd's
// files. The policy is never loaded and fapolicyd has no daemon to start, since
// both would act on this machine's kernel.
func (l *Lab) Harden(ctx context.Context, host string) error {
	if err := installPrograms(ctx); err != nil {
		return err
	}
	dir, err := cached(ctx, "hardening-tools", []string{debianScript, hardeningScript}, func(dir string) error {
		return runScript(ctx, "hardening.sh", hardeningScript, dir, debianScript)
	})
	if err != nil {
		return err
	}
	archive, err := os.Open(filepath.Join(dir, "tools.tar"))
	if err != nil {
		return err
	}
	defer archive.Close()
	const install = `tar -xC / --keep-directory-symlink --skip-old-files
		groupadd --system fapolicyd
		mkdir -p /etc/selinux/lab/policy /etc/selinux/lab/contexts/files /var/lib/selinux
		printf 'SELINUX=disabled\nSELINUXTYPE=lab\n' >/etc/selinux/config
		cd "$(mktemp -d)" && printf %s "$1" >base.cil && semodule -n -X 100 -i base.cil && rm -r "$PWD"`
	_, err = l.Exec(ctx, host, archive, "sh", "-ec", install, "sh", basePolicy)
	return err
}
