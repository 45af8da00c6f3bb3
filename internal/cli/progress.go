package cli

import (
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/schollz/progressbar/v3"
)

// smallDownload is over before a bar could be read.
const smallDownload = 1 << 20

// downloadTransport draws progress bars if stderr is a terminal.
func downloadTransport(stderr io.Writer) http.RoundTripper {
	if isTerminal(stderr) {
		return &progressTransport{next: remote.DefaultTransport, out: stderr}
	}
	return remote.DefaultTransport
}

// progressTransport has one bar for all the downloads under way, since the
// layers of an image come at once and there is one line to draw on.
type progressTransport struct {
	next http.RoundTripper
	out  io.Writer

	mu     sync.Mutex
	bar    *progressbar.ProgressBar
	active int
}

func (p *progressTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := p.next.RoundTrip(request)
	if err != nil || request.Method != http.MethodGet || response.StatusCode != http.StatusOK || response.ContentLength < smallDownload {
		return response, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.active++; p.active == 1 || p.bar.IsFinished() {
		p.bar = progressbar.NewOptions64(response.ContentLength,
			progressbar.OptionSetWriter(p.out), progressbar.OptionShowBytes(true), progressbar.OptionShowCount(),
			progressbar.OptionSetWidth(20), progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
	} else {
		p.bar.AddMax64(response.ContentLength)
	}
	response.Body = &progressBody{ReadCloser: response.Body, progress: p}
	return response, nil
}

// progressBody drops the bar's errors: a closed terminal is no reason to lose a download.
type progressBody struct {
	io.ReadCloser
	progress *progressTransport
	closed   bool
}

func (b *progressBody) Read(data []byte) (int, error) {
	n, err := b.ReadCloser.Read(data)
	b.progress.mu.Lock()
	defer b.progress.mu.Unlock()
	_ = b.progress.bar.Add(n)
	return n, err
}

func (b *progressBody) Close() error {
	b.progress.mu.Lock()
	defer b.progress.mu.Unlock()
	if !b.closed {
		b.closed = true
		if b.progress.active--; b.progress.active == 0 {
			_ = b.progress.bar.Finish()
		}
	}
	return b.ReadCloser.Close()
}
