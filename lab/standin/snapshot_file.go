//go:build linux

package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// sectorSize divides the size of a database, by which etcd tells that a hash follows it.
const sectorSize = 512

// writeSnapshot ends the data in its SHA-256, as etcd does. A path that ends in .zip gets an archive of it.
func writeSnapshot(path string, data []byte) error {
	data = append(data, bytes.Repeat([]byte(" "), sectorSize-len(data)%sectorSize)...)
	sum := sha256.Sum256(data)
	data = append(data, sum[:]...)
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

func readSnapshot(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if name, compressed := strings.CutSuffix(filepath.Base(path), ".zip"); compressed && err == nil {
		var archive *zip.Reader
		if archive, err = zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil {
			data, err = fs.ReadFile(archive, name)
		}
	}
	if err != nil {
		return nil, err
	}
	if len(data)%sectorSize != sha256.Size {
		return nil, errors.New("snapshot missing hash")
	}
	data, sum := data[:len(data)-sha256.Size], data[len(data)-sha256.Size:]
	if sha256.Sum256(data) != [sha256.Size]byte(sum) {
		return nil, errors.New("snapshot does not match its hash")
	}
	return data, nil
}
