//go:build linux

package firewall

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"terraform-provider-cargoship/internal/host"
)

func TestBlockLeavesTheSitesBytesAlone(t *testing.T) {
	const steps = `
		echo 'old $(rules)' >rules && write_block site rules
		printf %s "$1" >>site
		echo 'new rules' >rules && write_block site rules
		[ "$(grep rules site)" = 'new rules' ]
		[ "$(tail -n 1 site)" = '# END cargoship' ]
		write_block site none`
	for _, c := range []struct{ before, appended, after string }{
		{"", "", ""},
		{"a * \\n `b`\n\n", "", "a * \\n `b`\n\n"},
		{"no newline", "", "no newline"},
		{"a\n", "b\n", "a\nb\n"},
		{"a", "b\n", "a\nb\n"},
	} {
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", host.TaskLibrary+script("block.sh")+steps, "sh", c.appended)
		cmd.Dir = t.TempDir()
		site := filepath.Join(cmd.Dir, "site")
		if err := os.WriteFile(site, []byte(c.before), 0o600); err != nil {
			t.Fatal(err)
		}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%q: %v: %s", c.before, err, out)
		}
		if got, err := os.ReadFile(site); err != nil || string(got) != c.after {
			t.Errorf("got %q (%v), want %q", got, err, c.after)
		}
	}
}
