package source

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestADownloadThatGoesQuietEnds(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	defer server.Close()
	client := Client{Transport: stallGuard{server.Client().Transport, 50 * time.Millisecond}}
	_, err := client.Download(t.Context(), server.URL, filepath.Join(t.TempDir(), "file"), true)
	wantError(t, err, "sent nothing for 50ms")
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}
