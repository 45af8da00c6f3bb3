package cli

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestABarIsDrawnForALargeDownloadOnATerminalOnly(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(make([]byte, 2*smallTransfer)))
	}))
	defer server.Close()
	var terminal, pipe strings.Builder
	for _, transport := range []http.RoundTripper{&progressTransport{next: http.DefaultTransport, out: &terminal}, progressBars(&pipe)} {
		response, err := (&http.Client{Transport: transport}).Get(server.URL)
		if err != nil {
			t.Fatal(err)
		}
		if n, err := io.Copy(io.Discard, response.Body); err != nil || n != 2*smallTransfer || response.Body.Close() != nil {
			t.Errorf("read %d bytes: %v", n, err)
		}
	}
	if !strings.Contains(terminal.String(), "%") || pipe.Len() != 0 {
		t.Errorf("the terminal got %q, and the pipe %q", &terminal, &pipe)
	}
}
