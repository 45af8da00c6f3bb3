package bundle

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"
)

// origin is a server that has a package.
type origin interface {
	// key names the source in the cache.
	key() string
	// offer asks what the source holds now. Held is the cached copy, or zero.
	offer(ctx context.Context, held sourceRecord) (offer, error)
}

// offer is the current package of an origin.
type offer struct {
	// record has no Digest if only the download will tell.
	record sourceRecord
	// aliases are the keys of other sources that mean the same package.
	aliases []string
	// archive starts the download. It is nil if the held copy is current.
	archive func() io.ReadCloser
	// outline lists the entries and fetches those that describe others. It is nil
	// if the source cannot be read in parts.
	outline func(context.Context) ([]Entry, error)
}

func newOrigin(source string, opts Options) (origin, error) {
	u, err := url.Parse(source)
	if err != nil {
		return nil, errMalformedURL
	}
	if u.Scheme != "https" && u.Scheme != "http" && u.Scheme != "oci" {
		return nil, errors.New("give a path, an https:// URL or an oci:// reference")
	}
	if u.Hostname() == "" {
		return nil, errors.New("it names no server")
	}
	transport := sourceTransport(opts.Transport, u.Hostname())
	if u.Scheme == "oci" {
		return newRegistryOrigin(u, transport)
	}
	return webOrigin{url: u, client: webClient{transport: transport, credentials: opts.Credentials}}, nil
}

// openRemote brings the cached copy of a source up to date, and opens it.
func openRemote(ctx context.Context, source string, opts Options) (*Package, error) {
	from, err := newOrigin(strings.TrimSpace(source), opts)
	if err != nil {
		return nil, err
	}
	shelf := downloads{cache: newCache(opts.CacheDir), reverify: opts.Reverify, metadataOnly: opts.MetadataOnly}
	last := shelf.recall(from.key())
	held := shelf.open(ctx, last.Digest)
	if held == nil {
		last = sourceRecord{}
	}

	current, err := from.offer(ctx, last)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && held != nil && isOutage(err):
		held.Stale = fmt.Sprintf("%s could not be reached (%v). The cached copy from %s is used, and the source may have changed since.",
			withoutCredentials(source), discreetError{err}, last.Confirmed.Format(time.RFC3339))
		return held, nil
	case err != nil && isOutage(err):
		return nil, fmt.Errorf("the server could not be reached, and the cache has no copy: %w", err)
	case err != nil:
		return nil, err
	}

	p := held
	if held == nil || current.record.Digest != last.Digest {
		p = shelf.open(ctx, current.record.Digest)
	}
	if p == nil {
		if p, current.record.Digest, err = shelf.fetch(ctx, current); err != nil {
			return nil, err
		}
	}
	for _, key := range append(current.aliases, from.key()) {
		// Without the record the next Open downloads again.
		_ = shelf.remember(key, current.record)
	}
	return p, nil
}
