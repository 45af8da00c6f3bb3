package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// store is a place that holds backups.
type store interface {
	// put stores all of content or nothing.
	put(ctx context.Context, name string, content io.Reader) error
	get(ctx context.Context, name string) (io.ReadCloser, error)
	// sizes has every file, by name.
	sizes(ctx context.Context) (map[string]int64, error)
	remove(ctx context.Context, name string) error
	location(name string) string
}

func openStore(to string) (store, error) {
	switch {
	case strings.Contains(to, "://"):
		return parseBucket(to)
	case strings.TrimSpace(to) == "":
		return nil, errors.New("it is empty; give a directory, or s3://bucket/prefix")
	}
	return parseDirectory(to)
}

// CheckPlace accepts a path, or a URL in a bucket.
func CheckPlace(text string) error {
	_, err := openStore(text)
	return err
}

// locate finds the store of one backup, and its name there.
func locate(location string) (store, string, error) {
	s, err := openStore(location)
	if err != nil {
		return nil, "", err
	}
	if b, ok := s.(bucket); ok {
		dir, name := path.Split(strings.TrimSuffix(b.prefix, "/"))
		b.prefix = dir
		return b, name, nil
	}
	dir, name := filepath.Split(string(s.(directory)))
	return directory(dir), name, nil
}

const stamp = "20060102T150405Z"

var nameShape = regexp.MustCompile(`^(.+)_(\d{8}T\d{6}Z)_([^_]+)\.backup$`)

// nameOf says in clear whose backup it is, so that listing and pruning take no key.
func nameOf(d Description) string {
	return fmt.Sprintf("%s_%s_%s.backup", d.Cluster, d.Taken.UTC().Format(stamp), d.UID)
}

// Entry is a backup as its name and size describe it.
type Entry struct {
	Location, Cluster, UID string
	Taken                  time.Time
	Size                   int64

	name string
}

// List lists the backups in a place, newest first.
func List(ctx context.Context, to string) ([]Entry, error) {
	s, err := openStore(to)
	if err != nil {
		return nil, err
	}
	return list(ctx, s)
}

func list(ctx context.Context, s store) (entries []Entry, _ error) {
	sizes, err := s.sizes(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", s.location(""), err)
	}
	for name, size := range sizes {
		if parts := nameShape.FindStringSubmatch(name); parts != nil {
			if taken, err := time.Parse(stamp, parts[2]); err == nil {
				entries = append(entries, Entry{s.location(name), parts[1], parts[3], taken, size, name})
			}
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(b.Taken.Compare(a.Taken), cmp.Compare(a.name, b.name)) })
	return entries, nil
}

// Reach fails if backups could not go to a place, as far as reading can tell.
func Reach(ctx context.Context, to string) error {
	if _, err := List(ctx, to); !errors.Is(err, fs.ErrNotExist) { // a directory is made when it is needed
		return err
	}
	return nil
}

// prune leaves the newest of one cluster's backups, and among them the one just made, whatever the clocks say.
func prune(ctx context.Context, s store, made, uid string, keep int) error {
	if keep <= 0 {
		return nil
	}
	entries, err := list(ctx, s)
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.UID != uid || e.name == made })
	for _, e := range entries[min(keep-1, len(entries)):] {
		err = errors.Join(err, s.remove(ctx, e.name))
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnpruned, err)
	}
	return nil
}

// ErrUnpruned comes with a backup that is whole.
var ErrUnpruned = errors.New("earlier backups were not pruned")
