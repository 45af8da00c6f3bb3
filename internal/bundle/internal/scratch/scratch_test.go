package scratch

import (
	"path/filepath"
	"testing"
)

func scratchDirs(t *testing.T, parent string) []string {
	t.Helper()
	dirs, err := filepath.Glob(filepath.Join(parent, Prefix+"*"))
	must(t, err)
	return dirs
}

func TestOnlyTheDirectoriesOfDeadProcessesAreSwept(t *testing.T) {
	parent := t.TempDir()
	live, err := New(parent)
	must(t, err)
	dead, err := New(parent)
	must(t, err)
	must(t, dead.lock.Unlock())

	sweep(parent)
	if dirs := scratchDirs(t, parent); len(dirs) != 1 || dirs[0] != live.dir {
		t.Errorf("left %v, want only %s", dirs, live.dir)
	}
	must(t, live.Remove())
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
