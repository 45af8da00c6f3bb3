package backup

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"terraform-provider-cargoship/internal/home"
)

// directory is a store on the machine that runs the provider.
type directory string

const partFiles = ".cargoship-*.part"

func parseDirectory(text string) (directory, error) {
	dir, err := home.Expand(text)
	return directory(dir), err
}

func (d directory) location(name string) string { return filepath.Join(string(d), name) }

func (d directory) put(_ context.Context, name string, content io.Reader) error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	d.sweep()
	part, err := os.CreateTemp(string(d), partFiles)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(part.Name()) }() // it has gone if all went well
	_, err = io.Copy(part, content)
	if err = cmp.Or(err, errors.Join(part.Sync(), part.Close())); err != nil {
		return err
	}
	return os.Rename(part.Name(), d.location(name))
}

// sweep removes what runs that were killed have left.
func (d directory) sweep() {
	entries, _ := os.ReadDir(string(d)) // the write that follows finds the same
	for _, entry := range entries {
		isPart, _ := filepath.Match(partFiles, entry.Name())
		if info, err := entry.Info(); isPart && err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(d.location(entry.Name()))
		}
	}
}

func (d directory) get(_ context.Context, name string) (io.ReadCloser, error) {
	if info, err := os.Stat(d.location(name)); err == nil && info.IsDir() {
		return nil, errors.New(`it is a directory; name one of the backups that "backup list" prints`)
	}
	return os.Open(d.location(name))
}

func (d directory) sizes(context.Context) (map[string]int64, error) {
	entries, err := os.ReadDir(string(d))
	sizes := map[string]int64{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !info.IsDir() {
			sizes[entry.Name()] = info.Size()
		}
	}
	return sizes, err
}

func (d directory) remove(_ context.Context, name string) error { return os.Remove(d.location(name)) }
