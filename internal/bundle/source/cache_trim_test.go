package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestCacheDropsWhatWasUsedLongestAgo(t *testing.T) {
	d := downloads{cache: cache{t.TempDir()}}
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.Mkdir(filepath.Join(d.cache.dir, downloadsDir), 0o700))
	for i, name := range []string{"reopened", "oldest", "older", "old"} {
		path, then := d.archivePath(name), time.Now().Add(-time.Duration(9-i)*time.Hour)
		must(os.WriteFile(path, make([]byte, 10_000), 0o600))
		must(d.cache.saveIndex(stamp{Path: path}, nil))
		must(errors.Join(os.Chtimes(path, then, then), os.Chtimes(d.cache.file("index", path), then, then)))
	}
	d.cache.loadIndex(stamp{Path: d.archivePath("reopened")})
	for _, c := range []struct {
		limit int64
		want  string
	}{{50_000, "old older oldest reopened"}, {25_000, "old reopened"}, {0, "reopened"}} {
		d.cache.trim(c.limit)
		left, err := fs.Glob(os.DirFS(d.archivePath("")), "*")
		if got := strings.Join(left, " "); err != nil || got != c.want {
			t.Errorf("within %d bytes: %s (%v), want %s", c.limit, got, err, c.want)
		}
	}
}
