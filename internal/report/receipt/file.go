package receipt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/home"
)

const (
	commandPlaceholder   = "{command}"
	timestampPlaceholder = "{timestamp}"
	// timestampLayout sorts by time, and has no colon, which Windows refuses.
	timestampLayout = "20060102T150405Z"
)

var braces = regexp.MustCompile(`\{[^{}]*\}|[{}]`)

// CheckPattern accepts the path of a file, with no placeholders but the known ones.
func CheckPattern(pattern string) error {
	for _, found := range braces.FindAllString(pattern, -1) {
		if found != commandPlaceholder && found != timestampPlaceholder {
			return fmt.Errorf("%q is not a placeholder; use %s or %s", found, commandPlaceholder, timestampPlaceholder)
		}
	}
	if _, name := filepath.Split(pattern); strings.TrimSpace(name) == "" || name == "." || name == ".." || pattern == "~" {
		return fmt.Errorf("%q names no file; give a path such as receipts/%s-%s.json", pattern, timestampPlaceholder, commandPlaceholder)
	}
	return nil
}

// Destination is where a run's receipt is to go.
type Destination struct {
	path string
	// taken is the name that this run has, once it has written one.
	taken string
}

// Prepare fills in a pattern, makes its directory, and proves that a file can
// be written there.
func Prepare(pattern string, command Command, started time.Time) (Destination, error) {
	if err := CheckPattern(pattern); err != nil {
		return Destination{}, err
	}
	path := strings.NewReplacer(commandPlaceholder, string(command), timestampPlaceholder, started.UTC().Format(timestampLayout)).Replace(pattern)
	path, err := home.Expand(path)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return Destination{}, err
	}
	d := Destination{path: path}
	draft, err := d.draft(Receipt{})
	if err != nil {
		return Destination{}, err
	}
	if err := os.Remove(draft); err != nil {
		return Destination{}, err
	}
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir():
		return Destination{}, fmt.Errorf("%s is a directory, and the path must name a file", path)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return Destination{}, err
	}
	return d, nil
}

// Write stores a receipt whole or not at all, and returns its path. That has a
// number before its extension if the name was another run's. A later call replaces it.
func (d *Destination) Write(r Receipt) (string, error) {
	draft, err := d.draft(r)
	if err != nil {
		return "", err
	}
	defer func() { _ = os.Remove(draft) }() // it is gone already if it was renamed
	if d.taken != "" {
		return d.taken, os.Rename(draft, d.taken)
	}
	extension := filepath.Ext(d.path)
	for n, path := 2, d.path; ; n++ {
		switch err := publish(draft, path); {
		case err == nil:
			d.taken = path
			return path, nil
		case !errors.Is(err, fs.ErrExist):
			return "", err
		}
		path = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(d.path, extension), n, extension)
	}
}

// draft writes a hidden file, of mode 0600, in the destination's directory.
func (d *Destination) draft(r Receipt) (string, error) {
	dir := filepath.Dir(d.path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("making the directory %s: %w", dir, err)
	}
	file, err := os.CreateTemp(dir, ".receipt-*.tmp")
	if err != nil {
		return "", fmt.Errorf("writing in %s: %w", dir, err)
	}
	if err := errors.Join(r.Encode(file), file.Sync(), file.Close()); err != nil {
		return "", errors.Join(fmt.Errorf("writing in %s: %w", dir, err), os.Remove(file.Name()))
	}
	return file.Name(), nil
}

// publish gives a draft its name, unless that is taken. A link does both in one
// act. Where the filesystem has none, an empty file holds the name for a moment.
func publish(draft, path string) error {
	if err := os.Link(draft, path); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	holder, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_ = holder.Close() // nothing was written
	if err := os.Rename(draft, path); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
