package bundle

import (
	"context"
	"io"
	"net/http"
	"net/url"
)

// webOrigin is an archive at a URL.
type webOrigin struct {
	url    *url.URL
	client webClient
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
	// Never both: a date would vouch for an older file that was put back.
	if held.ETag != "" {
		request.Header.Set("If-None-Match", held.ETag)
	} else if held.LastModified != "" {
		request.Header.Set("If-Modified-Since", held.LastModified)
	}
	response, err := o.client.get(request)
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
