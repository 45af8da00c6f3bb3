package host

import (
	"os/exec"
	"strings"
	"testing"
)

func TestALockThatCannotBeWrittenIsNotAnotherRuns(t *testing.T) {
	for _, shell := range []string{"dash", "bash"} {
		for script, want := range map[string]string{
			`acquire; owner=b; acquire | cut -d' ' -f1,3; heartbeat; rm lock; heartbeat`:                                                     "held busy a taken gone",
			`lock=$PWD/none/lock; (acquire) 2>&1 | grep -c 'cannot be written'`:                                                              "1",
			`env() { echo 'printf: write error: No space left on device' >&2; return 1; }; (acquire) 2>err; echo $?; sed 's/.*: //' err; ls`: "74 No space left on device err",
		} {
			cmd := exec.Command(shell, "-c", lockScript+"export LC_ALL=C; owner=a lock=$PWD/lock\n"+script)
			cmd.Dir = t.TempDir()
			if out, _ := cmd.CombinedOutput(); strings.Join(strings.Fields(string(out)), " ") != want {
				t.Errorf("%s: %s\ngot %q, want %q", shell, script, out, want)
			}
		}
	}
}
