package source

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/digest"
)

const indexVersion = 5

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
	Version int            `json:"version"`
	Stamp   stamp          `json:"stamp"`
	Entries []bundle.Entry `json:"entries"`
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

func (c cache) loadIndex(s stamp) ([]bundle.Entry, bool) {
	index := load[cachedIndex](c, "index", s.Path)
	if index.Version != 0 {
		_ = os.Chtimes(c.file("index", s.Path), time.Time{}, time.Now()) // without that it is trimmed sooner
	}
	spoilt := slices.ContainsFunc(index.Entries, func(e bundle.Entry) bool { return e.Data != nil && digest.Sum(e.Data) != e.Digest })
	return index.Entries, index.Version == indexVersion && index.Stamp == s && !spoilt
}

func (c cache) saveIndex(s stamp, entries []bundle.Entry) error {
	if c.dir != "" {
		defer c.trim(cacheLimit)
	}
	return save(c, "index", s.Path, cachedIndex{Version: indexVersion, Stamp: s, Entries: entries})
}

// file is named by a hash, because a key may be a URL that carries a token.
func (c cache) file(kind, key string) string {
	return filepath.Join(c.dir, kind, digest.Sum(key)+".json")
}

// load returns zero for what is absent or unreadable.
func load[T cachedIndex | sourceRecord](c cache, kind, key string) (zero T) {
	if c.dir == "" {
		return zero
	}
	var value T
	if data, err := os.ReadFile(c.file(kind, key)); err != nil || json.Unmarshal(data, &value) != nil {
		return zero
	}
	return value
}

// save replaces a file in one step, since other processes may be reading it.
func save[T cachedIndex | sourceRecord](c cache, kind, key string, value T) error {
	if c.dir == "" {
		return nil
	}
	target := c.file(kind, key)
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(target), ".new-")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name()) //nolint:errcheck // Gone already, after the rename.
	if err := errors.Join(json.NewEncoder(temp).Encode(value), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), target)
}
