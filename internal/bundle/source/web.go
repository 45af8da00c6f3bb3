package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"terraform-provider-cargoship/internal/bundle/internal/blob"
)

// webOrigin is an archive at a URL.
type webOrigin struct {
	url     *url.URL
	client  Client
	through http.RoundTripper
}

// key leaves out the login, so that a new password does not empty the cache.
func (o webOrigin) key() string {
	u := *o.url
	u.User, u.Fragment = nil, ""
	return u.String()
}

func (o webOrigin) offer(ctx context.Context, held sourceRecord) (offer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, o.url.String(), nil)
	if err != nil {
		return offer{}, ErrMalformedURL
	}
	// Never both: a date would vouch for an older file that was put back.
	if held.ETag != "" {
		request.Header.Set("If-None-Match", held.ETag)
	} else if held.LastModified != "" {
		request.Header.Set("If-Modified-Since", held.LastModified)
	}
	response, err := o.client.get(request, o.through)
	if err != nil {
		return offer{}, err
	}
	if response.StatusCode == http.StatusOK {
		record := sourceRecord{ETag: response.Header.Get("ETag"), LastModified: response.Header.Get("Last-Modified")}
		return offer{record: record, archive: func() io.ReadCloser { return response.Body }}, nil
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusNotModified || held.Digest == "" {
		return offer{}, statusOf(response)
	}
	if modified := response.Header.Get("Last-Modified"); held.ETag == "" && modified != "" && modified != held.LastModified {
		return o.offer(ctx, sourceRecord{})
	}
	return offer{record: held}, nil
}

// Download saves what is at a URL in a file, and returns its SHA-256. Plain HTTP
// is good enough only when a checksum pins the result.
func (c Client) Download(ctx context.Context, source, to string, pinned bool) (string, error) {
	allowed := func(u *url.URL) error {
		if u.Scheme == "https" || (u.Scheme == "http" && pinned) {
			return nil
		}
		return fmt.Errorf("%s:// is not allowed here; use https://", u.Scheme)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, source, nil)
	if err != nil {
		return "", ErrMalformedURL
	}
	if err := allowed(request.URL); err != nil {
		return "", err
	}
	response, err := c.get(request, schemeGuard{next: c.guarded(), allowed: allowed})
	if errors.Is(err, errPlainCredentials) {
		return "", err
	} else if err != nil {
		return "", fmt.Errorf("downloading: %w; check the network and HTTPS_PROXY, or fetch the file elsewhere and give its path", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("downloading: %w", statusOf(response))
	}
	_, digest, err := blob.Save(ctx, to, response.Body)
	if err != nil {
		return "", fmt.Errorf("downloading: %w", err)
	}
	return digest, nil
}
