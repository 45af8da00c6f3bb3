// Package scratch makes working directories that do not outlast their process for long.
package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Prefix begins the name of every such directory.
const Prefix = ".cargoship-scratch-v1-"

// Dir is a private directory. Its process holds a lock inside it, which
// the system drops however the process ends, so others can tell when to sweep.
type Dir struct {
	dir  string
	lock *flock.Flock
}

// New makes a directory in parent.
func New(parent string) (*Dir, error) {
	sweep(parent)
	dir, err := os.MkdirTemp(parent, Prefix)
	if err != nil {
		return nil, err
	}
	s := &Dir{dir: dir, lock: flock.New(filepath.Join(dir, "lock"))}
	// Where the file system has no locks, a sweep cannot take one either.
	_ = s.lock.Lock()
	if err := os.WriteFile(s.Path("locked"), nil, 0o600); err != nil {
		return nil, errors.Join(err, s.Remove())
	}
	return s, nil
}

// InCache falls back on the temporary directory, which is often in memory.
func InCache(cacheDir string) (*Dir, error) {
	if cacheDir != "" && os.MkdirAll(cacheDir, 0o700) == nil {
		if dir, err := New(cacheDir); err == nil {
			return dir, nil
		}
	}
	return New(os.TempDir())
}

// Path is the place of a file in the directory.
func (s *Dir) Path(name string) string { return filepath.Join(s.dir, name) }

// Remove deletes the directory and all in it.
func (s *Dir) Remove() error { return errors.Join(s.lock.Unlock(), os.RemoveAll(s.dir)) }

// sweep removes what dead processes left. What it cannot remove waits for the next.
func sweep(parent string) {
	children, _ := os.ReadDir(parent)
	for _, child := range children {
		info, err := child.Info()
		if err != nil || !info.IsDir() || !strings.HasPrefix(child.Name(), Prefix) {
			continue
		}
		dir := filepath.Join(parent, child.Name())
		left := Dir{dir: dir, lock: flock.New(filepath.Join(dir, "lock"))}
		if _, err := os.Stat(left.Path("locked")); err != nil && time.Since(info.ModTime()) < time.Minute {
			continue // Its owner is about to take the lock.
		}
		if free, _ := left.lock.TryLock(); free {
			_ = left.Remove()
		}
	}
}
