package receipt

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestRunsAtOnePathEachKeepTheirReceipt(t *testing.T) {
	dir := t.TempDir()
	started := time.Date(2026, 1, 2, 4, 4, 5, 0, time.FixedZone("", 3600))
	paths := make([]string, 8)
	var runs sync.WaitGroup
	for i := range paths {
		to, err := Prepare(filepath.Join(dir, "{command}", "{timestamp}.json"), Create, started)
		must(t, err)
		runs.Go(func() {
			var err error
			if paths[i], err = to.Write(Receipt{Cluster: Cluster{HostCount: i}}); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	for i, path := range paths {
		text, err := os.ReadFile(path)
		must(t, err)
		equal(t, string(text), encoded(t, Receipt{Cluster: Cluster{HostCount: i}}))
	}
	entries, err := os.ReadDir(filepath.Join(dir, "create"))
	must(t, err)
	equal(t, len(entries), len(paths))
	for name, mode := range map[string]fs.FileMode{"": fs.ModeDir | 0o700, "20260102T030405Z.json": 0o600, "20260102T030405Z-8.json": 0o600} {
		info, err := os.Stat(filepath.Join(dir, "create", name))
		must(t, err)
		equal(t, info.Mode(), mode)
	}
}

func TestUnusablePathIsRefusedBeforeTheRun(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "file"), nil, 0o600))
	for pattern, want := range map[string]string{
		"/{cluster}.json":              `"{cluster}" is not a placeholder`,
		"/{command.json":               `"{" is not a placeholder`,
		"/receipts/":                   "names no file",
		"":                             "is a directory",
		"/file/run.json":               "not a directory",
		"/" + strings.Repeat("x", 300): "too long",
	} {
		if _, err := Prepare(dir+pattern, Create, time.Now()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", pattern, err, want)
		}
	}
}
