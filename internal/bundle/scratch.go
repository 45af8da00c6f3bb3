package bundle

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const scratchPrefix = ".cargoship-scratch-v1-"

// scratch is a private directory. Its process holds a lock inside it, which
// the system drops however the process ends, so others can tell when to sweep.
type scratch struct {
	dir  string
	lock *flock.Flock
}

func newScratch(parent string) (*scratch, error) {
	sweep(parent)
	dir, err := os.MkdirTemp(parent, scratchPrefix)
	if err != nil {
		return nil, err
	}
	s := &scratch{dir: dir, lock: flock.New(filepath.Join(dir, "lock"))}
	// Where the file system has no locks, a sweep cannot take one either.
	_ = s.lock.Lock()
	if err := os.WriteFile(s.path("locked"), nil, 0o600); err != nil {
		return nil, errors.Join(err, s.remove())
	}
	return s, nil
}

func (s *scratch) path(name string) string { return filepath.Join(s.dir, name) }

func (s *scratch) remove() error {
	return errors.Join(s.lock.Unlock(), os.RemoveAll(s.dir))
}

// sweep removes what dead processes left. What it cannot remove waits for the next.
func sweep(parent string) {
	children, _ := os.ReadDir(parent)
	for _, child := range children {
		info, err := child.Info()
		if err != nil || !info.IsDir() || !strings.HasPrefix(child.Name(), scratchPrefix) {
			continue
		}
		dir := filepath.Join(parent, child.Name())
		left := scratch{dir: dir, lock: flock.New(filepath.Join(dir, "lock"))}
		if _, err := os.Stat(left.path("locked")); err != nil && time.Since(info.ModTime()) < time.Minute {
			continue // Its owner is about to take the lock.
		}
		if free, _ := left.lock.TryLock(); free {
			_ = left.remove()
		}
	}
}
