package host

import (
	"os/exec"
	"strings"
	"testing"
)

func TestPreviousFilesAreThoseFromBeforeTheFirstRun(t *testing.T) {
	const sandbox = `
private_dir() { mkdir -p "$1"; }
derived_files() { echo "$PWD/derived"; }
keep() { echo record | keep_previous "$@"; }
back() { restore_previous >/dev/null; }
printf old >a; printf made >derived
set -e
`
	for name, c := range map[string]struct{ script, want string }{
		"changed, added and derived": {`keep false "$PWD/a" "$PWD/b c"; echo new | tee a "b c" >derived; back; cat a derived; ls b* 2>/dev/null || :`, "oldmade"},
		"derived, and repaired":      {`rm derived; keep false "$PWD/a"; printf again >derived; back; cat derived`, "again"},
		"deleted":                    {`keep false "$PWD/a"; rm a; back; cat a`, "old"},
		"with its mode":              {`chmod 640 a; keep false "$PWD/a"; chmod 777 a; back; stat -c %a a`, "640"},
		"after an interruption":      {`printf b >b; keep false "$PWD/a"; printf new >a; keep true "$PWD/a" "$PWD/b"; printf new >b; back; cat a b`, "oldb"},
		"an interruption kept none":  {`keep true "$PWD/a"; restore_previous`, ""},
		"dropped":                    {`keep false "$PWD/a"; drop_previous; restore_previous; ls home`, ""},
		"what is printed":            {`keep false "$PWD/a"; restore_previous | sed "s|$PWD||"`, "/a\n/derived\n\nrecord"},
	} {
		cmd := exec.Command("sh", "-c", "home=$PWD/home\n"+previousScript+sandbox+c.script)
		cmd.Dir = t.TempDir()
		if out, err := cmd.CombinedOutput(); err != nil || strings.TrimSpace(string(out)) != c.want {
			t.Errorf("%s: %q, %v; want %q", name, out, err, c.want)
		}
	}
}
