package bundle

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"terraform-provider-cargoship/internal/cluster"
)

var errPlainHTTP = errors.New("plain HTTP is allowed only on loopback; serve the package over HTTPS")

// guarded is under every client of this package. Next may be nil.
func guarded(next http.RoundTripper) http.RoundTripper {
	if next == nil {
		next = remote.DefaultTransport
	}
	return redirectGuard{stallGuard{next: next, limit: 2 * time.Minute}}
}

func sourceTransport(next http.RoundTripper, host string) http.RoundTripper {
	return tlsGuard{next: guarded(next), local: cluster.IsLoopback(host)}
}

// tlsGuard sees redirects and token servers too, and the registry client's own
// fallback to plain HTTP for private addresses.
type tlsGuard struct {
	next http.RoundTripper
	// local is whether the source itself is on loopback.
	local bool
}

func (g tlsGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme == "https" || (g.local && cluster.IsLoopback(request.URL.Hostname())) {
		return g.next.RoundTrip(request)
	}
	return nil, errPlainHTTP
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
