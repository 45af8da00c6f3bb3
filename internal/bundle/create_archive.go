package bundle

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// writeArchive puts the package in place only once it is whole and on disk.
func (b *builder) writeArchive(ctx context.Context, output string) error {
	file, err := os.Create(b.scratch.path("package"))
	if err != nil {
		return err
	}
	compression := "zstd"
	if strings.HasSuffix(output, ".tar") {
		compression = "none"
	}
	err = writeTar(file, compression, func(archive *tar.Writer) error { return b.writeEntries(ctx, archive) })
	if err == nil {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), output)
}

// writeEntries goes in path order, which puts checksums.txt and distro.yaml first.
func (b *builder) writeEntries(ctx context.Context, archive *tar.Writer) error {
	dirs := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(b.staged)) {
		for i, c := range name {
			if dir := name[:i+1]; c == '/' && !dirs[dir] {
				dirs[dir] = true
				if err := archive.WriteHeader(fixedHeader(dir, tar.TypeDir, 0o755, 0)); err != nil {
					return err
				}
			}
		}
		if err := b.staged[name].write(ctx, archive); err != nil {
			return err
		}
	}
	return nil
}

func (e stagedEntry) write(ctx context.Context, archive *tar.Writer) error {
	mode := int64(0o644)
	if e.executable {
		mode = 0o755
	}
	if err := archive.WriteHeader(fixedHeader(e.Path, tar.TypeReg, mode, e.Size)); err != nil {
		return err
	}
	if e.file == "" {
		_, err := archive.Write(e.Data)
		return err
	}
	file, err := os.Open(e.file)
	if err != nil {
		return err
	}
	_, digest, err := copyHashed(ctx, archive, file)
	if errors.Is(err, tar.ErrWriteTooLong) || (err == nil && digest != e.Digest) {
		err = fmt.Errorf("%s changed during the build", e.file)
	}
	return errors.Join(err, file.Close())
}
