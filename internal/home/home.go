// Package home expands a leading ~ in a path on this machine, as a shell would.
package home

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Expand fails with fs.ErrNotExist if it needs a home directory and there is none.
func Expand(path string) (string, error) {
	if path != "~" && !strings.HasPrefix(path, "~/") && !strings.HasPrefix(path, "~"+string(filepath.Separator)) {
		return path, nil
	}
	dir, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("expanding %s: %w: %w", path, err, fs.ErrNotExist)
	}
	return filepath.Join(dir, path[1:]), nil
}
