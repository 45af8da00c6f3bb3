package build

import (
	"archive/tar"
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"

	"terraform-provider-cargoship/internal/bundle/internal/blob"
	"terraform-provider-cargoship/internal/bundle/internal/tarfile"
)

var errNotRegular = errors.New("it is a directory or a link; extractPath must name a regular file")

// Extract copies one member of a tar, tar.gz, tar.zst or zip archive to a file.
func Extract(ctx context.Context, archive, member, to string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()

	search := memberSearch{want: path.Join("/", member)}
	save := func(content io.Reader) error {
		_, _, err := blob.Save(ctx, to, content)
		return err
	}
	var magic [4]byte
	if _, err := file.ReadAt(magic[:], 0); err == nil && string(magic[:]) == "PK\x03\x04" {
		return search.inZip(archive, save)
	}
	return search.inTar(blob.NewReader(ctx, file), save)
}

// memberSearch remembers a near miss, since the usual mistake is to leave out
// the archive's top directory.
type memberSearch struct{ want, near string }

func (s *memberSearch) matches(name string) bool {
	if s.near == "" && path.Base(name) == path.Base(s.want) {
		s.near = name
	}
	return path.Join("/", name) == s.want
}

func (s *memberSearch) notFound() error {
	if s.near != "" {
		return fmt.Errorf("the archive has no such file, but it has %q", s.near)
	}
	return errors.New("the archive has no such file")
}

func (s *memberSearch) inTar(r io.Reader, save func(io.Reader) error) error {
	plain, err := tarfile.Decompress(r)
	if err != nil {
		return err
	}
	defer plain.Close()
	for archive := tar.NewReader(plain); ; {
		switch header, err := archive.Next(); {
		case errors.Is(err, io.EOF):
			return s.notFound()
		case err != nil:
			return fmt.Errorf("the source is not a whole tar, tar.gz, tar.zst or zip archive: %w", err)
		case !s.matches(header.Name):
		case header.Typeflag != tar.TypeReg:
			return errNotRegular
		default:
			if err := save(archive); err != nil {
				return err
			}
			// The compressed stream's checksum is at its end.
			_, err := io.Copy(io.Discard, plain)
			return err
		}
	}
}

func (s *memberSearch) inZip(name string, save func(io.Reader) error) error {
	archive, err := zip.OpenReader(name)
	if err != nil {
		return err
	}
	defer archive.Close()
	for _, member := range archive.File {
		if !s.matches(member.Name) {
			continue
		}
		if !member.Mode().IsRegular() {
			return errNotRegular
		}
		content, err := member.Open()
		if err != nil {
			return err
		}
		return errors.Join(save(content), content.Close())
	}
	return s.notFound()
}
