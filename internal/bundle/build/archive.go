package build

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle/internal/blob"
	"terraform-provider-cargoship/internal/bundle/internal/tarfile"
)

// writeArchive has write fill a new file, and flushes that to disk. The name that it will have says how it is compressed.
func writeArchive(path, name string, write func(w io.Writer, compression string) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	compression := "zstd"
	if strings.HasSuffix(name, ".tar") {
		compression = "none"
	}
	if err = write(file, compression); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// write puts the package in place only once it is whole and on disk.
func (b *builder) write(ctx context.Context, output string) error {
	draft := b.scratch.Path("package")
	if err := writeArchive(draft, output, func(w io.Writer, compression string) error { return tarfile.Write(w, compression, b.members(ctx)) }); err != nil {
		return err
	}
	return os.Rename(draft, output)
}

// members are in path order, which puts checksums.txt and distro.yaml first.
func (b *builder) members(ctx context.Context) []tarfile.Member {
	var members []tarfile.Member
	dirs := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(b.staged)) {
		for i, c := range name {
			if dir := name[:i+1]; c == '/' && !dirs[dir] {
				dirs[dir] = true
				members = append(members, tarfile.Member{Name: dir, Mode: 0o755})
			}
		}
		e := b.staged[name]
		m := tarfile.Member{Name: name, Mode: 0o644, Size: e.Size, Copy: func(w io.Writer) error { return e.copy(ctx, w) }}
		if e.executable {
			m.Mode = 0o755
		}
		members = append(members, m)
	}
	return members
}

func (e stagedEntry) copy(ctx context.Context, w io.Writer) error {
	if e.file == "" {
		_, err := w.Write(e.Data)
		return err
	}
	_, digest, err := blob.Load(ctx, w, e.file)
	if errors.Is(err, tar.ErrWriteTooLong) || (err == nil && digest != e.Digest) {
		return fmt.Errorf("%s changed during the build", e.file)
	}
	return err
}
