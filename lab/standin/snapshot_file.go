//go:build linux

package main

import (
	"archive/zip"
	"errors"
	"path/filepath"
	"strings"
)

// writeSnapshot gives a path that ends in .zip an archive of the data.
func writeSnapshot(path string, data []byte) error {
	name, compressed := strings.CutSuffix(filepath.Base(path), ".zip")
	if !compressed {
		return write(path, string(data))
	}
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	entry, err := archive.Create(name)
	if err != nil {
		return err
	}
	_, err = entry.Write(data)
	if err = errors.Join(err, archive.Close()); err != nil {
		return err
	}
	return write(path, packed.String())
}
