package bundle

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"terraform-provider-cargoship/internal/bundle/internal/blob"
	"terraform-provider-cargoship/internal/bundle/internal/tarfile"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Limits on what is held in memory while an archive streams past.
const (
	maxImageJSON = 4 << 20
	maxHeld      = 64 << 20
)

var errAllHeld = errors.New("every wanted entry has been read")

// Scan lists the entries of an archive, for Verify. What Render needs takes a
// second pass, because distro.yaml may come after the files it calls templates.
func Scan(ctx context.Context, archive io.ReadSeeker) ([]Entry, error) {
	entries, err := scan(ctx, archive)
	if err != nil {
		return nil, err
	}
	wanted, err := renderInputs(entries)
	if err != nil || len(wanted) == 0 {
		return entries, err
	}
	if _, err := archive.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	// The second pass meets the entries in the same order.
	err = tarfile.Walk(ctx, archive, func(name string, _ int64, content io.Reader) error {
		e := wanted[0]
		if name != e.Path {
			return nil
		}
		var data bytes.Buffer
		if _, digest, err := blob.Copy(ctx, &data, io.LimitReader(content, e.Size+1)); err != nil || digest != e.Digest {
			return cmp.Or(err, fmt.Errorf("%s changed while it was being read", name))
		}
		if e.Data, wanted = data.Bytes(), wanted[1:]; len(wanted) == 0 {
			return errAllHeld
		}
		return nil
	})
	if errors.Is(err, errAllHeld) {
		err = nil
	}
	return entries, err
}

// scan hashes every file, and keeps the content of those that describe others.
func scan(ctx context.Context, r io.Reader) ([]Entry, error) {
	var (
		entries []Entry
		held    int64
		peeker  = bufio.NewReader(nil)
	)
	err := tarfile.Walk(ctx, r, func(name string, size int64, content io.Reader) error {
		peeker.Reset(content)
		// A failed read is reported by the walk.
		first, _ := peeker.Peek(int(min(size, HeadSize)))
		program := ProgramOf(first)
		var data bytes.Buffer
		sink := io.Discard
		if isText := name == DefinitionName || name == checksumsName || name == signatureName; isText || isImageJSON(name, size, first) {
			if size > yamldoc.MaxSize {
				return fmt.Errorf("%s is over the limit of %s", name, humanize.IBytes(yamldoc.MaxSize))
			}
			if held += size; held > maxHeld {
				return fmt.Errorf("%s takes the package over the limit of %s of metadata", name, humanize.IBytes(maxHeld))
			}
			sink = &data
		}
		_, digest, err := blob.Copy(ctx, sink, peeker)
		entries = append(entries, Entry{Path: name, Size: size, Digest: digest, Program: program, Data: data.Bytes()})
		return err
	})
	return entries, err
}

// isImageJSON goes by content, because a manifest may come before the index
// that says it is one.
func isImageJSON(name string, size int64, first []byte) bool {
	return strings.HasPrefix(name, "images/") && size <= maxImageJSON && bytes.HasPrefix(bytes.TrimSpace(first), []byte("{"))
}
