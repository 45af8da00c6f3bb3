package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"

	"github.com/mholt/archives"

	"terraform-provider-cargoship/internal/bundle/internal/blob"
)

// Extract copies one member of a tar, tar.gz, tar.zst or zip archive to a file.
func Extract(ctx context.Context, archive, member, to string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	format, content, _ := archives.Identify(ctx, "", file)
	extractor, isArchive := format.(archives.Extractor)
	if !isArchive {
		return errors.New("the source is not a whole tar, tar.gz, tar.zst or zip archive")
	}
	missing := errors.New("the archive has no such file")
	err = extractor.Extract(ctx, content, func(ctx context.Context, f archives.FileInfo) error {
		switch {
		case missing == nil || path.Base(f.NameInArchive) != path.Base(member):
			return nil
		case path.Join("/", f.NameInArchive) != path.Join("/", member): // the usual mistake is to leave out the top directory
			missing = fmt.Errorf("the archive has no such file, but it has %q", f.NameInArchive)
			return nil
		case !f.Mode().IsRegular() || f.LinkTarget != "":
			return errors.New("it is a directory or a link; extractPath must name a regular file")
		}
		data, err := f.Open()
		if err != nil {
			return err
		}
		_, _, err = blob.Save(ctx, to, data)
		missing = nil
		return errors.Join(err, data.Close())
	})
	return cmp.Or(err, missing)
}
