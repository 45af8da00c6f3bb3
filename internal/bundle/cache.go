package bundle

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"
)

const indexVersion = 4

// stamp tells one state of a file from another without reading it.
type stamp struct {
	Path     string `json:"path"`
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
	// Changed and Inode are zero on a system that has neither. No program can
	// set Changed, so it shows an edit that put Modified back.
	Changed int64  `json:"changed"`
	Inode   uint64 `json:"inode"`
}

func stampOf(file *os.File) (stamp, error) {
	info, err := file.Stat()
	if err != nil {
		return stamp{}, err
	}
	s := stamp{Path: file.Name(), Size: info.Size(), Modified: info.ModTime().UnixNano()}
	s.Changed, s.Inode, err = changeIdentity(file)
	return s, err
}

// settle reports whether any later write will change the stamp. A write in
// the same tick of the file system's clock would not, so it waits out a short
// tick, and gives up on a long one.
func (s stamp) settle() bool {
	const shortTick, longTick = 20 * time.Millisecond, 2 * time.Second
	last := time.Unix(0, s.Changed)
	if s.Changed == 0 {
		last = time.Unix(0, s.Modified)
	}
	age := time.Since(last)
	if last.Nanosecond() == 0 {
		return age > longTick
	}
	time.Sleep(min(shortTick, shortTick-age))
	return true
}

// cache keeps one index for each archive path. With no dir, it keeps nothing.
type cache struct{ dir string }

type cachedIndex struct {
	Version int     `json:"version"`
	Stamp   stamp   `json:"stamp"`
	Entries []Entry `json:"entries"`
}

func newCache(dir string) cache {
	if dir != "" {
		return cache{dir}
	}
	base, err := os.UserCacheDir()
	if err != nil {
		return cache{}
	}
	return cache{filepath.Join(base, "cargoship")}
}

func (c cache) path(s stamp) string {
	return filepath.Join(c.dir, "index", hexSum([]byte(s.Path))+".json")
}

func (c cache) load(s stamp) ([]Entry, bool) {
	if c.dir == "" {
		return nil, false
	}
	data, err := os.ReadFile(c.path(s))
	var index cachedIndex
	if err != nil || json.Unmarshal(data, &index) != nil || index.Version != indexVersion || index.Stamp != s {
		return nil, false
	}
	for _, e := range index.Entries {
		if e.Data != nil && hexSum(e.Data) != e.Digest {
			return nil, false
		}
	}
	return index.Entries, true
}

func (c cache) save(s stamp, entries []Entry) error {
	if c.dir == "" {
		return nil
	}
	return saveJSON(c.path(s), cachedIndex{Version: indexVersion, Stamp: s, Entries: entries})
}

// saveJSON replaces a file in one step, since other processes may be reading it.
func saveJSON[T cachedIndex | sourceRecord](target string, value T) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(target), ".new-")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name()) //nolint:errcheck // Gone already, after the rename.
	err = json.NewEncoder(temp).Encode(value)
	if err := errors.Join(err, temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), target)
}
