// Package source fetches packages, and what goes into them, from paths, web
// servers and registries. It caches them, and keeps credentials out of messages.
package source

import (
	"context"
	"crypto/ecdsa"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	"terraform-provider-cargoship/internal/bundle"
)

// Client is how servers are reached. The zero value has no credentials.
type Client struct {
	// Credentials are for web servers. A registry's come from Docker's configuration.
	Credentials Credentials
	// Transport makes the requests, if it is set.
	Transport http.RoundTripper
}

// Options say how a package is to be read, wherever it comes from.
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
}

// Open verifies the package at a local path, an https:// URL or an oci://
// reference, without unpacking it. An archive that has not changed since it
// was last verified is neither fetched nor read again.
func (c Client) Open(ctx context.Context, source string, opts Options) (*bundle.Package, error) {
	p, err := c.open(ctx, source, opts)
	if err != nil {
		return nil, discreetError{fmt.Errorf("reading package %s: %w", bundle.WithoutCredentials(source), err)}
	}
	return p, nil
}

func (c Client) open(ctx context.Context, source string, opts Options) (p *bundle.Package, err error) {
	var key *ecdsa.PublicKey
	if opts.PublicKey != "" {
		if key, err = bundle.ParsePublicKey(opts.PublicKey); err != nil {
			return nil, err
		}
	}
	if IsRemote(source) {
		p, err = c.openRemote(ctx, source, opts)
	} else {
		p, err = newCache(opts.CacheDir).openFile(ctx, bundle.Archive{Path: source}, opts.Reverify)
	}
	if err != nil || key == nil {
		return p, err
	}
	if err := p.CheckSignature(key); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (c cache) openFile(ctx context.Context, archive bundle.Archive, reverify bool) (_ *bundle.Package, err error) {
	archive.CacheDir = c.dir
	if archive.Path, err = filepath.Abs(archive.Path); err != nil {
		return nil, err
	}
	// Before opening, which would block on a named pipe.
	switch info, err := os.Stat(archive.Path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w; check the path, or build the package with `package create`", fs.ErrNotExist)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a file; give the .tar.zst or .tar that `package create` builds")
	}
	file, err := os.Open(archive.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return c.readVerified(ctx, file, archive, reverify)
}

func (c cache) readVerified(ctx context.Context, file *os.File, archive bundle.Archive, reverify bool) (*bundle.Package, error) {
	before, err := stampOf(file)
	if err != nil {
		return nil, err
	}
	if entries, ok := c.loadIndex(before); ok && !reverify {
		// A damaged index fails here, and the archive has the last word.
		if p, err := bundle.Verify(entries, archive); err == nil {
			return p, nil
		}
	}
	settled := before.settle()
	entries, err := bundle.Scan(ctx, file)
	if err != nil {
		return nil, err
	}
	p, err := bundle.Verify(entries, archive)
	if err != nil {
		return nil, err
	}
	if after, err := stampOf(file); err == nil && after == before && settled {
		// Without the index the next Open is slower, and no less right.
		_ = c.saveIndex(before, entries)
	}
	return p, nil
}
