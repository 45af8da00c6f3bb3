package bundle

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

// webOrigin is an archive at a URL.
type webOrigin struct {
	url       *url.URL
	transport http.RoundTripper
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
		return offer{}, errMalformedURL
	}
	request.Header.Set("Accept-Encoding", "identity")
	// Never both: a date would vouch for an older file that was put back.
	if held.ETag != "" {
		request.Header.Set("If-None-Match", held.ETag)
	} else if held.LastModified != "" {
		request.Header.Set("If-Modified-Since", held.LastModified)
	}
	client := http.Client{Transport: o.transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) >= 10 {
			return errors.New("too many redirects")
		}
		next.Header.Del("Referer") // It would pass on a token in the query.
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return offer{}, withoutURL(err)
	}
	if response.StatusCode == http.StatusOK {
		record := sourceRecord{ETag: response.Header.Get("ETag"), LastModified: response.Header.Get("Last-Modified")}
		return offer{record: record, archive: func() io.ReadCloser { return response.Body }}, nil
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusNotModified || held.Digest == "" {
		return offer{}, statusError(response.StatusCode)
	}
	if modified := response.Header.Get("Last-Modified"); held.ETag == "" && modified != "" && modified != held.LastModified {
		return o.offer(ctx, sourceRecord{})
	}
	return offer{record: held}, nil
}

// statusError is an HTTP status that brought no package.
type statusError int

func (s statusError) Error() string {
	text := fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s)))
	switch s {
	case http.StatusUnauthorized, http.StatusForbidden:
		return text + "; check the credentials in the URL"
	case http.StatusNotFound, http.StatusGone:
		return text + "; check the URL"
	}
	return text
}
