// Package blob copies content that is known by its SHA-256, in hex.
package blob

import (
	"context"
	_ "crypto/sha256" // go-digest looks it up
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/opencontainers/go-digest"
)

// MaxSize is the most bytes that are read from one stream.
const MaxSize = 64 << 30

// IsSum reports whether text is a SHA-256 in lower-case hex.
func IsSum(text string) bool { return digest.SHA256.Validate(text) == nil }

// Copy copies r to w, and returns the size and SHA-256 of what passed.
func Copy(ctx context.Context, w io.Writer, r io.Reader) (int64, string, error) {
	digester := digest.SHA256.Digester()
	n, err := io.CopyBuffer(io.MultiWriter(w, digester.Hash()), NewReader(ctx, r), make([]byte, 128<<10))
	return n, digester.Digest().Encoded(), err
}

// Load is Copy from a file.
func Load(ctx context.Context, w io.Writer, name string) (int64, string, error) {
	// Before opening, which would block on a named pipe.
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return 0, "", fmt.Errorf("%s is not a regular file", name)
	}
	file, err := os.Open(name)
	if err != nil {
		return 0, "", err
	}
	defer file.Close()
	return Copy(ctx, w, file)
}

// Save is Copy to a file.
func Save(ctx context.Context, name string, r io.Reader) (int64, string, error) {
	file, err := os.Create(name)
	if err != nil {
		return 0, "", err
	}
	size, sum, err := Copy(ctx, file, r)
	return size, sum, errors.Join(err, file.Close())
}

// Reader stops at cancellation and at MaxSize.
type Reader struct {
	ctx context.Context
	r   io.Reader
	// Count is the bytes read so far.
	Count int64
	// Err is kept so that a failed copy can be blamed on the right side.
	Err error
}

// NewReader reads r until ctx ends.
func NewReader(ctx context.Context, r io.Reader) *Reader { return &Reader{ctx: ctx, r: r} }

func (r *Reader) Read(p []byte) (int, error) {
	if r.Err = r.ctx.Err(); r.Err != nil {
		return 0, r.Err
	}
	n, err := r.r.Read(p)
	if r.Count += int64(n); r.Count > MaxSize {
		err = fmt.Errorf("over the limit of %s", humanize.IBytes(MaxSize))
	}
	if !errors.Is(err, io.EOF) {
		r.Err = err
	}
	return n, err
}
