package host

import (
	"os/exec"
	"strings"
	"testing"
)

func TestHostFunctionsNeedNoMoreThanBusyBoxHas(t *testing.T) {
	const unit = `units=k3s; systemctl() { [ "$1" = -q ] || echo 'Tue 2001-01-02 03:04:05 UTC'; }
date() { case $2 in *[A-Za-z]*) return 1 ;; esac; command date "$@"; }
`
	const files = `printf a >a; printf a >b; printf c >c; cmp() { return 127; }; `
	for name, c := range map[string]struct{ script, want string }{
		"a start time, in any zone": {unit + `export TZ=EST5; started_at`, "978404645"},
		"the same content":          {files + `same_content a b && echo same`, "same"},
		"other content":             {files + `same_content a c || echo differs`, "differs"},
		"mounts below a link":       {`mkdir -p real/pods; ln -s real link; mounts_below() { echo "${1#"$(pwd -P)"}"; }; umount() { echo "$1"; }; unmount "$PWD/link/pods/"`, "/real/pods/"},
		"no content":                {files + `same_content x y 2>/dev/null || echo differs`, "differs"},
	} {
		cmd := exec.Command("sh", "-c", hostScript+c.script)
		cmd.Dir = t.TempDir()
		if out, err := cmd.CombinedOutput(); err != nil || strings.TrimSpace(string(out)) != c.want {
			t.Errorf("%s: %q, %v; want %q", name, out, err, c.want)
		}
	}
}
