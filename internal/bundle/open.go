package bundle

import (
	"bufio"
	"bytes"
	"context"
	"crypto/ecdsa"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"terraform-provider-cargoship/internal/yamldoc"
)

// Limits on what is held in memory while an archive streams past.
const (
	maxImageJSON = 4 << 20
	maxHeld      = 64 << 20
)

// Options are the settings for Open.
type Options struct {
	// CacheDir holds verified indexes, downloads, and packages while they are
	// unpacked. The default is cargoship in the user's cache directory.
	CacheDir string
	// Reverify reads the archive even if its index is cached.
	Reverify bool
	// MetadataOnly says that Content will not be called. A registry is then asked
	// for no more than what describes the package.
	MetadataOnly bool
	// PublicKey is a cosign key in PEM form. If it is set, the package must be
	// signed by it.
	PublicKey string
	// Credentials are for web servers. A registry's come from Docker's configuration.
	Credentials Credentials
	// Transport makes the requests for a URL or reference, if it is set.
	Transport http.RoundTripper
}

// Open verifies the package at a local path, an https:// URL or an oci://
// reference, without unpacking it. An archive that has not changed since it
// was last verified is neither fetched nor read again.
func Open(ctx context.Context, source string, opts Options) (*Package, error) {
	p, err := open(ctx, source, opts)
	if err != nil {
		return nil, discreetError{fmt.Errorf("reading package %s: %w", withoutCredentials(source), err)}
	}
	return p, nil
}

func open(ctx context.Context, source string, opts Options) (p *Package, err error) {
	var key *ecdsa.PublicKey
	if opts.PublicKey != "" {
		if key, err = parsePublicKey(opts.PublicKey); err != nil {
			return nil, err
		}
	}
	if IsRemote(source) {
		p, err = openRemote(ctx, source, opts)
	} else {
		p, err = openFile(ctx, source, newCache(opts.CacheDir), opts.Reverify)
	}
	if err != nil || key == nil {
		return p, err
	}
	if err := checkSignature(key, p.Digest, p.store.signature); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func openFile(ctx context.Context, source string, cache cache, reverify bool) (*Package, error) {
	source, err := filepath.Abs(source)
	if err != nil {
		return nil, err
	}
	// Before opening, which would block on a named pipe.
	switch info, err := os.Stat(source); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w; check the path, or build the package with `package create`", fs.ErrNotExist)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a file; give the .tar.zst or .tar that `package create` builds")
	}
	file, err := os.Open(source)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // Only read from.

	p, err := readVerified(ctx, file, cache, reverify)
	if err != nil {
		return nil, err
	}
	p.store.source, p.store.cacheDir = source, cache.dir
	return p, nil
}

func readVerified(ctx context.Context, file *os.File, cache cache, reverify bool) (*Package, error) {
	before, err := stampOf(file)
	if err != nil {
		return nil, err
	}
	if entries, ok := cache.load(before); ok && !reverify {
		// A damaged index fails here, and the archive has the last word.
		if p, err := verify(entries); err == nil {
			return p, nil
		}
	}
	settled := before.settle()
	entries, err := scanForRender(ctx, file)
	if err != nil {
		return nil, err
	}
	p, err := verify(entries)
	if err != nil {
		return nil, err
	}
	if after, err := stampOf(file); err == nil && after == before && settled {
		// Without the index the next Open is slower, and no less right.
		_ = cache.save(before, entries)
	}
	return p, nil
}

// scan hashes every file, and keeps the content of those that describe others.
func scan(ctx context.Context, r io.Reader) ([]Entry, error) {
	var (
		entries []Entry
		held    int64
		peeker  = bufio.NewReader(nil)
	)
	err := walkArchive(ctx, r, func(name string, size int64, content io.Reader) error {
		peeker.Reset(content)
		// A failed read is reported by the walk.
		first, _ := peeker.Peek(int(min(size, 64)))
		var data bytes.Buffer
		sink := io.Discard
		if isText := name == definitionName || name == checksumsName || name == signatureName; isText || isImageJSON(name, size, first) {
			if size > yamldoc.MaxSize {
				return fmt.Errorf("%s is over the limit of %d MiB", name, yamldoc.MaxSize>>20)
			}
			if held += size; held > maxHeld {
				return fmt.Errorf("%s takes the package over the limit of %d MiB of metadata", name, maxHeld>>20)
			}
			sink = &data
		}
		_, digest, err := copyHashed(ctx, sink, peeker)
		entries = append(entries, Entry{Path: name, Size: size, Digest: digest, Data: data.Bytes()})
		return err
	})
	return entries, err
}

// isImageJSON goes by content, because a manifest may come before the index
// that says it is one.
func isImageJSON(name string, size int64, first []byte) bool {
	return strings.HasPrefix(name, "images/") && size <= maxImageJSON && bytes.HasPrefix(bytes.TrimSpace(first), []byte("{"))
}
