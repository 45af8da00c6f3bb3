package cli

import (
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
)

// smallTransfer is over before a bar could be read.
const smallTransfer = 1 << 20

// whileWorking shows a spinner and the time so far, if stderr is a terminal.
func whileWorking(command *cobra.Command, doing string, work func() error) error {
	if !isTerminal(command.ErrOrStderr()) {
		return work()
	}
	spinner := progressbar.NewOptions(-1, progressbar.OptionSetWriter(command.ErrOrStderr()), progressbar.OptionSetDescription(doing),
		progressbar.OptionSetSpinnerChangeInterval(200*time.Millisecond), progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
	defer func() { _ = spinner.Finish() }() // a closed terminal is no reason to fail
	return work()
}

// progressBars draws them for downloads and uploads, if stderr is a terminal.
func progressBars(stderr io.Writer) http.RoundTripper {
	if isTerminal(stderr) {
		return &progressTransport{next: remote.DefaultTransport, out: stderr}
	}
	return remote.DefaultTransport
}

// progressTransport has one bar for all the transfers under way, since the
// layers of an image come at once and there is one line to draw on.
type progressTransport struct {
	next http.RoundTripper
	out  io.Writer

	mu     sync.Mutex
	bar    *progressbar.ProgressBar
	active int
}

func (p *progressTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.ContentLength >= smallTransfer {
		request = request.Clone(request.Context())
		request.Body = p.watch(request.Body, request.ContentLength)
	}
	response, err := p.next.RoundTrip(request)
	if err == nil && request.Method == http.MethodGet && response.StatusCode == http.StatusOK && response.ContentLength >= smallTransfer {
		response.Body = p.watch(response.Body, response.ContentLength)
	}
	return response, err
}

func (p *progressTransport) watch(body io.ReadCloser, size int64) io.ReadCloser {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.active++; p.active == 1 || p.bar.IsFinished() {
		p.bar = progressbar.NewOptions64(size,
			progressbar.OptionSetWriter(p.out), progressbar.OptionShowBytes(true), progressbar.OptionShowCount(),
			progressbar.OptionSetWidth(20), progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
	} else {
		p.bar.AddMax64(size)
	}
	return &progressBody{ReadCloser: body, progress: p}
}

// progressBody drops the bar's errors: a closed terminal is no reason to lose a transfer.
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
