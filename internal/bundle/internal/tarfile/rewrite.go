package tarfile

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle/internal/blob"
)

// Rewrite copies an archive that Walk has accepted, with these members in place of those of their names.
// They go first, where a reader looks for what describes the rest.
func Rewrite(ctx context.Context, w io.Writer, compression string, r io.Reader, members []Member) error {
	plain, err := Decompress(r)
	if err != nil {
		return err
	}
	defer plain.Close()
	from := tar.NewReader(blob.NewReader(ctx, plain))
	var failure error
	err = write(w, compression, func(yield func(Member) bool) {
		for _, m := range members {
			if !yield(m) {
				return
			}
		}
		header, err := from.Next()
		for ; err == nil; header, err = from.Next() {
			m := Member{Name: strings.TrimPrefix(header.Name, "./"), Mode: header.Mode, Size: header.Size}
			m.Copy = func(w io.Writer) error { _, err := io.Copy(w, from); return err } //nolint:gosec // Walk has bounded it
			replaced := slices.ContainsFunc(members, func(other Member) bool { return other.Name == m.Name })
			if kept := header.Typeflag == tar.TypeReg || strings.HasSuffix(m.Name, "/"); kept && !replaced && !yield(m) {
				return
			}
		}
		if !errors.Is(err, io.EOF) {
			failure = err
		}
	})
	return cmp.Or(err, failure)
}
