package source

import (
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	// cacheLimit holds a few releases of the largest engine.
	cacheLimit = 5 << 30
	// inUse is how long after its opening a run may first read a package.
	inUse = time.Hour
)

// trim deletes what was used longest ago, until the cache is within a size. What it cannot delete waits for the next.
func (c cache) trim(limit int64) {
	type item struct {
		path string
		size int64
		used time.Time
	}
	var items []item
	var total int64
	for _, kind := range []string{downloadsDir, "index", "sources"} {
		files, _ := os.ReadDir(filepath.Join(c.dir, kind))
		for _, file := range files {
			info, err := file.Info()
			if err != nil {
				continue
			}
			it := item{filepath.Join(c.dir, kind, file.Name()), info.Size(), info.ModTime()}
			// A download's own times vouch for its content, so its index has the time of its use.
			if index, err := os.Stat(c.file("index", it.path)); kind == downloadsDir && err == nil {
				it.used = index.ModTime()
			}
			items, total = append(items, it), total+it.size
		}
	}
	slices.SortStableFunc(items, func(a, b item) int { return a.used.Compare(b.used) })
	for _, it := range items {
		if total > limit && time.Since(it.used) > inUse && os.Remove(it.path) == nil {
			total -= it.size
		}
	}
}
