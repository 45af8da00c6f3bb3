package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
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
	outline func(context.Context) ([]bundle.Entry, error)
}

func (c Client) origin(source string) (origin, error) {
	u, err := url.Parse(source)
	if err != nil {
		return nil, ErrMalformedURL
	}
	if u.Scheme != "https" && u.Scheme != "http" && u.Scheme != "oci" {
		return nil, errors.New("give a path, an https:// URL or an oci:// reference")
	}
	if u.Hostname() == "" {
		return nil, errors.New("it names no server")
	}
	transport := schemeGuard{next: c.guarded(), allowed: func(to *url.URL) error {
		if to.Scheme == "https" || (cluster.IsLoopback(u.Hostname()) && cluster.IsLoopback(to.Hostname())) {
			return nil
		}
		return errors.New("plain HTTP is allowed only on loopback; serve the package over HTTPS")
	}}
	if u.Scheme == "oci" {
		return newRegistryOrigin(u, transport)
	}
	return webOrigin{url: u, client: c, through: transport}, nil
}

// openRemote brings the cached copy of a source up to date, and opens it.
func (c Client) openRemote(ctx context.Context, source string, opts Options) (*bundle.Package, error) {
	from, err := c.origin(strings.TrimSpace(source))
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
			bundle.WithoutCredentials(source), discreetError{err}, last.Confirmed.Format(time.RFC3339))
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
