// Package tarfile reads the archive of a package within limits, and writes
// archives that are the same on every machine.
package tarfile

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/zstd"

	"terraform-provider-cargoship/internal/bundle/internal/blob"
)

// Limits on an archive.
const (
	MaxEntries    = 100_000
	maxPathLength = 1024
	maxZstdWindow = 128 << 20
)

// Block is the unit of a tar archive's length.
const Block = 512

// Walk calls visit for each regular file of a package, having checked
// its header, and then reads to the end so that truncation shows.
func Walk(ctx context.Context, r io.Reader, visit func(name string, size int64, content io.Reader) error) error {
	buffered := bufio.NewReader(r)
	switch head, _ := buffered.Peek(Block); { // a failure comes again below
	case bytes.HasPrefix(head, []byte("version https://git-lfs")):
		return errors.New("it is a Git LFS pointer, and not the package; run git lfs pull")
	case slices.Contains([]string{"text/html; charset=utf-8", "text/xml; charset=utf-8"}, http.DetectContentType(head)):
		return errors.New("it is a web page, such as a server's error or login page, and not the package; download it again")
	}
	plain, err := Decompress(buffered)
	if err != nil {
		return Damaged("reading the archive: %w", err)
	}
	defer plain.Close()

	var (
		stream   = blob.NewReader(ctx, plain)
		archive  = tar.NewReader(stream)
		seen     = map[string]bool{}
		unpacked int64
	)
	for count := 0; ; count++ {
		before := stream.Count
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && stream.Count-before >= 2*Block:
			if _, err := io.Copy(io.Discard, stream); err != nil {
				return unreadable(ctx, err)
			}
			return nil
		case errors.Is(err, tar.ErrHeader) && count == 0:
			return errors.New("not a .tar.zst or .tar archive")
		case err != nil:
			return unreadable(ctx, err)
		case count == MaxEntries:
			return fmt.Errorf("the archive has more than %d entries", MaxEntries)
		case header.Typeflag == tar.TypeXGlobalHeader:
			continue
		}
		name, err := entryName(header)
		switch {
		case err != nil:
			return err
		case header.Typeflag == tar.TypeDir:
			continue
		case seen[name]:
			return Damaged("the archive holds %s twice", name)
		case header.Size > blob.MaxSize-unpacked:
			return fmt.Errorf("%s takes the archive over the limit of %s unpacked", name, humanize.IBytes(blob.MaxSize))
		}
		seen[name] = true
		unpacked += header.Size
		content := blob.NewReader(ctx, archive)
		if err = visit(name, header.Size, content); err == nil {
			// What visit left unread must not count towards the end marker.
			_, err = io.Copy(io.Discard, content)
		}
		if content.Err != nil {
			return unreadable(ctx, content.Err)
		} else if err != nil {
			return err
		}
	}
}

func entryName(header *tar.Header) (string, error) {
	name := strings.TrimPrefix(header.Name, "./")
	switch header.Typeflag {
	case tar.TypeReg:
	case tar.TypeDir:
		if name = strings.TrimSuffix(name, "/"); name == "" {
			name = "."
		}
	default:
		return "", fmt.Errorf("entry %.200q is a link or special file; a package holds only files and directories", header.Name)
	}
	return name, CheckName(name)
}

// CheckName refuses a path that could lead out of the archive.
func CheckName(name string) error {
	if len(name) > maxPathLength {
		return fmt.Errorf("entry %.80q has a path of more than %d bytes", name, maxPathLength)
	}
	if !fs.ValidPath(name) || strings.Contains(name, `\`) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("entry %q escapes the package or is not a plain relative path", name)
	}
	return nil
}

func unreadable(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the archive is truncated; fetch or build it again")
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("the archive needs a zstd window of more than %s; compress it again without --long", humanize.IBytes(maxZstdWindow))
	}
	return Damaged("reading the archive: %w", err)
}

// Decompress goes by the first bytes, since a name may be wrong or missing.
func Decompress(r io.Reader) (io.ReadCloser, error) {
	buffered := bufio.NewReaderSize(r, 256<<10)
	// A short input has no magic; whoever reads on meets the same error.
	magic, _ := buffered.Peek(4)
	switch {
	// The second form is a skippable frame, which pzstd writes first.
	case bytes.Equal(magic, []byte{0x28, 0xb5, 0x2f, 0xfd}), len(magic) == 4 && magic[0]&0xf0 == 0x50 && string(magic[1:]) == "\x2a\x4d\x18":
		decoder, err := zstd.NewReader(buffered, zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderMaxMemory(maxZstdWindow))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	case bytes.HasPrefix(magic, []byte{0x1f, 0x8b}):
		return gzip.NewReader(buffered)
	}
	return io.NopCloser(buffered), nil
}

// Damaged is an error about a package that is not as its builder left it.
func Damaged(format string, args ...any) error {
	return fmt.Errorf("%w; the package is damaged or was altered, so fetch or build it again", fmt.Errorf(format, args...))
}
