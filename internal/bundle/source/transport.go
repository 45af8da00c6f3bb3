package source

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// guarded is under every request of this package.
func (c Client) guarded() http.RoundTripper {
	return redirectGuard{stallGuard{next: cmp.Or(c.Transport, remote.DefaultTransport), limit: 2 * time.Minute}}
}

// schemeGuard sees redirects and token servers too, and the registry client's own
// fallback to plain HTTP for private addresses.
type schemeGuard struct {
	next    http.RoundTripper
	allowed func(*url.URL) error
}

func (g schemeGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := g.allowed(request.URL); err != nil {
		return nil, err
	}
	return g.next.RoundTrip(request)
}

// isOutage tells a server that is down from one that said no. Only the first
// lets the cache stand in.
func isOutage(err error) bool {
	unavailable := func(code int) bool { return code >= 500 || code == http.StatusTooManyRequests }
	if status, ok := errors.AsType[statusError](err); ok {
		return unavailable(status.code)
	}
	if answer, ok := errors.AsType[*transport.Error](err); ok {
		return unavailable(answer.StatusCode)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return false
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		// A TLS alert, such as for a missing client certificate, is an answer.
		return failed.Op != "remote error"
	}
	if failed, ok := errors.AsType[net.Error](err); ok && failed.Timeout() {
		return true
	}
	return errors.Is(err, errStalled) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

var errStalled = errors.New("the server sent nothing")

// stallGuard ends a request whose server has gone quiet. A deadline would not
// do: a large transfer over a slow link may take any time.
type stallGuard struct {
	next  http.RoundTripper
	limit time.Duration
}

func (g stallGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	timer := time.AfterFunc(g.limit, func() { cancel(fmt.Errorf("%w for %s", errStalled, g.limit)) })
	stop := func() {
		timer.Stop()
		cancel(nil)
	}
	alive := func() { timer.Reset(g.limit) }
	if request = request.WithContext(ctx); request.Body != nil && request.Body != http.NoBody {
		request.Body = guardedBody{ReadCloser: request.Body, alive: alive, stop: alive}
	}
	response, err := g.next.RoundTrip(request)
	if err != nil {
		stop()
		return nil, err
	}
	response.Body = guardedBody{ReadCloser: response.Body, alive: alive, stop: stop}
	return response, nil
}

type guardedBody struct {
	io.ReadCloser
	alive, stop func()
}

func (g guardedBody) Read(p []byte) (int, error) {
	g.alive()
	return g.ReadCloser.Read(p)
}

func (g guardedBody) Close() error {
	defer g.stop()
	return g.ReadCloser.Close()
}

// redirectGuard keeps a redirect from giving away a token in a query. It is a
// transport so that it covers the registry library's clients too.
type redirectGuard struct{ next http.RoundTripper }

func (g redirectGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Del("Referer")
	response, err := g.next.RoundTrip(request)
	if err != nil || response.StatusCode/100 != 3 {
		return response, err
	}
	// The client's own error would quote it whole.
	if _, err := url.Parse(response.Header.Get("Location")); err != nil {
		return nil, errors.Join(errors.New("the server redirected to a malformed URL"), response.Body.Close())
	}
	return response, nil
}
