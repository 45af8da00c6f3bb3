package bundle

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

var errStalled = errors.New("the server sent nothing")

// localCopy is a source on this machine.
type localCopy struct {
	path string
	// digest is known for a download.
	digest string
}

// download fetches a URL once, however many files come out of it. Plain HTTP
// is good enough only when a checksum pins the result.
func (b *builder) download(ctx context.Context, source string, pinned bool) (localCopy, error) {
	key := fmt.Sprint(pinned, source)
	if local, ok := b.downloads[key]; ok {
		return local, nil
	}
	allowed := func(u *url.URL) error {
		if u.Scheme == "https" || (u.Scheme == "http" && pinned) {
			return nil
		}
		return fmt.Errorf("%s:// is not allowed here; use https://", u.Scheme)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, source, nil)
	if err != nil {
		return localCopy{}, errMalformedURL
	}
	if err := allowed(request.URL); err != nil {
		return localCopy{}, err
	}
	response, err := webClient{transport: b.opts.Transport, credentials: b.opts.Credentials, allowed: allowed}.get(request)
	if errors.Is(err, errPlainCredentials) {
		return localCopy{}, err
	} else if err != nil {
		return localCopy{}, fmt.Errorf("downloading: %w; check the network and HTTPS_PROXY, or fetch the file elsewhere and give its path", err)
	}
	defer response.Body.Close() //nolint:errcheck // Only read from.
	if response.StatusCode != http.StatusOK {
		return localCopy{}, fmt.Errorf("downloading: %w", statusOf(response))
	}
	local := localCopy{path: b.scratch.path("download-" + hexSum([]byte(key)))}
	if _, local.digest, err = writeHashed(ctx, local.path, response.Body); err != nil {
		return localCopy{}, fmt.Errorf("downloading: %w", err)
	}
	b.downloads[key] = local
	return local, nil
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
