package bundle

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// Limits on an archive.
const (
	maxEntries    = 100_000
	maxPathLength = 1024
	maxUnpacked   = 64 << 30
	maxZstdWindow = 128 << 20
)

const tarBlock = 512

// walkArchive calls visit for each regular file of a package, having checked
// its header, and then reads to the end so that truncation shows.
func walkArchive(ctx context.Context, r io.Reader, visit func(name string, size int64, content io.Reader) error) error {
	plain, err := decompress(r)
	if err != nil {
		return damaged("reading the archive: %w", err)
	}
	defer plain.Close() //nolint:errcheck // Only read from.

	var (
		stream   = &meteredReader{ctx: ctx, r: plain}
		archive  = tar.NewReader(stream)
		seen     = map[string]bool{}
		unpacked int64
	)
	for count := 0; ; count++ {
		before := stream.n
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && stream.n-before >= 2*tarBlock:
			if _, err := io.Copy(io.Discard, stream); err != nil {
				return unreadable(ctx, err)
			}
			return nil
		case errors.Is(err, tar.ErrHeader) && count == 0:
			return errors.New("not a .tar.zst or .tar archive")
		case err != nil:
			return unreadable(ctx, err)
		case count == maxEntries:
			return fmt.Errorf("the archive has more than %d entries", maxEntries)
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
			return damaged("the archive holds %s twice", name)
		case header.Size > maxUnpacked-unpacked:
			return fmt.Errorf("%s takes the archive over the limit of %d GiB unpacked", name, maxUnpacked>>30)
		}
		seen[name] = true
		unpacked += header.Size
		content := &meteredReader{ctx: ctx, r: archive}
		if err := visit(name, header.Size, content); content.err != nil {
			return unreadable(ctx, content.err)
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
	return name, checkEntryName(name)
}

func checkEntryName(name string) error {
	if len(name) > maxPathLength {
		return fmt.Errorf("entry %.80q has a path of more than %d bytes", name, maxPathLength)
	}
	if !fs.ValidPath(name) || strings.Contains(name, `\`) || hasControl(name) {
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
		return fmt.Errorf("the archive needs a zstd window of more than %d MiB; compress it again without --long", maxZstdWindow>>20)
	}
	return damaged("reading the archive: %w", err)
}

// decompress goes by the first bytes, since a name may be wrong or missing.
func decompress(r io.Reader) (io.ReadCloser, error) {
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

// meteredReader stops at cancellation and at the size limit. It keeps its
// error, so that a failed copy can be blamed on the right side.
type meteredReader struct {
	ctx context.Context
	r   io.Reader
	n   int64
	err error
}

func (m *meteredReader) Read(p []byte) (int, error) {
	if m.err = m.ctx.Err(); m.err != nil {
		return 0, m.err
	}
	n, err := m.r.Read(p)
	if m.n += int64(n); m.n > maxUnpacked {
		err = fmt.Errorf("over the limit of %d GiB", maxUnpacked>>30)
	}
	if !errors.Is(err, io.EOF) {
		m.err = err
	}
	return n, err
}

// copyHashed copies r to w, and returns the size and hex SHA-256 of what passed.
func copyHashed(ctx context.Context, w io.Writer, r io.Reader) (int64, string, error) {
	hash := sha256.New()
	n, err := io.CopyBuffer(io.MultiWriter(w, hash), &meteredReader{ctx: ctx, r: r}, make([]byte, 128<<10))
	return n, hex.EncodeToString(hash.Sum(nil)), err
}
