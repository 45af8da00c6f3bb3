package bundle

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// errMalformedURL stands in for the parser's error, which may quote a password.
var errMalformedURL = errors.New("not a well-formed URL; percent-encode any special character in a password")

var errStalled = errors.New("the server sent nothing")

// download fetches a URL once, however many files come out of it. Plain HTTP
// is good enough only when a checksum pins the result.
func (b *builder) download(ctx context.Context, source string, pinned bool) (string, error) {
	key := fmt.Sprint(pinned, source)
	if local, ok := b.downloads[key]; ok {
		return local, nil
	}
	allowed := func(u *url.URL) error {
		if u.Scheme == "https" || (u.Scheme == "http" && pinned) {
			return nil
		}
		return fmt.Errorf("%s:// is not allowed here; use https://, or http:// with a shasum", u.Scheme)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, source, nil)
	if err != nil {
		return "", errMalformedURL
	}
	if err := allowed(request.URL); err != nil {
		return "", err
	}
	// Otherwise a .tar.gz that is served with a Content-Encoding arrives unpacked.
	request.Header.Set("Accept-Encoding", "identity")
	client := http.Client{Transport: b.opts.Transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) >= 10 {
			return errors.New("too many redirects")
		}
		return allowed(next.URL)
	}}
	response, err := client.Do(request)
	if err != nil {
		return "", fmt.Errorf("downloading: %w; check the network and HTTPS_PROXY, or fetch the file elsewhere and give its path as source", withoutURL(err))
	}
	defer response.Body.Close() //nolint:errcheck // Only read from.
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("downloading: the server answered %s; check the URL, and the version in it", response.Status)
	}
	local := b.scratch.path("download-" + hexSum([]byte(key)))
	if _, _, err := writeHashed(ctx, local, response.Body); err != nil {
		return "", fmt.Errorf("downloading: %w", err)
	}
	b.downloads[key] = local
	return local, nil
}

// withoutCredentials drops the parts of a URL that carry passwords and tokens.
func withoutCredentials(source string) string {
	scheme, _, isURL := strings.Cut(source, "://")
	if !isURL {
		return source
	}
	u, err := url.Parse(source)
	if err != nil || splitsPassword(u) {
		return scheme + "://..."
	}
	u.User, u.RawQuery, u.Fragment = nil, "", ""
	return u.String()
}

// splitsPassword reports whether u may have been meant as user:password@host,
// with a character in the password that ends a URL's host early.
func splitsPassword(u *url.URL) bool {
	rest := strings.ReplaceAll(u.Path, "@sha256:", "") + u.RawQuery + u.Fragment
	return (u.User != nil || strings.Contains(u.Host, ":")) && strings.Contains(rest, "@")
}

func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

// stallGuard ends a request whose server has gone quiet. A deadline would not
// do: a large download over a slow link may take any time.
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
	response, err := g.next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		stop()
		return nil, err
	}
	response.Body = guardedBody{ReadCloser: response.Body, alive: func() { timer.Reset(g.limit) }, stop: stop}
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
