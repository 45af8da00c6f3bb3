package bundle_test

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"terraform-provider-cargoship/internal/digest"
)

// webSource serves one file over TLS, and counts how often it sent all of it.
type webSource struct {
	*httptest.Server
	opts options

	mu           sync.Mutex
	body         []byte
	modified     time.Time
	status, sent int
}

func newWebSource(t *testing.T, etag bool) *webSource {
	s := &webSource{}
	s.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.status != 0 {
			w.WriteHeader(s.status)
			return
		}
		modified, content := s.modified, bytes.NewReader(s.body)
		if etag {
			modified = time.Time{}
			w.Header().Set("ETag", `"`+digest.Sum(s.body)+`"`)
		}
		w.Header().Set("Content-Type", "application/x-tar")
		http.ServeContent(w, r, "", modified, content)
		if content.Len() == 0 {
			s.sent++
		}
	}))
	t.Cleanup(s.Close)
	s.opts = options{CacheDir: t.TempDir(), Transport: s.Client().Transport}
	s.modified = time.Unix(1e9, 0)
	s.serve(0, tarOf(t, namedMembers("edge")))
	return s
}

func (s *webSource) serve(status int, body []byte) (sent int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status, s.body, s.modified = status, body, s.modified.Add(time.Hour)
	return s.sent
}

func namedMembers(name string) []member {
	return plainMembers(strings.Replace(plainDefinition, "name: edge", "name: "+name, 1))
}

// wantPackage opens a source and reads a file out of it.
func wantPackage(t *testing.T, from string, opts options, name string, stale bool) string {
	t.Helper()
	p, err := open(t.Context(), from, opts)
	must(t, err)
	if got := string(contentOf(t, p, filesFor(t, p, amd64Controller)[0])); p.Name != name || (p.Stale != "") != stale || got != "welcome" {
		t.Errorf("got package %s with %q and warning %q; want %s, stale %t", p.Name, got, p.Stale, name, stale)
	}
	must(t, p.Close())
	return p.Stale
}

func TestAURLIsDownloadedOnlyWhenItHasChanged(t *testing.T) {
	for _, etag := range []bool{true, false} {
		s := newWebSource(t, etag)
		wantPackage(t, s.URL, s.opts, "edge", false)
		wantPackage(t, s.URL, s.opts, "edge", false)
		if sent := s.serve(0, tarOf(t, namedMembers("newer"))); sent != 1 {
			t.Errorf("with etag %t the file was sent %d times", etag, sent)
		}
		wantPackage(t, s.URL, s.opts, "newer", false)
	}
}

func TestTheCacheStandsInForAnOutageButNotARefusal(t *testing.T) {
	s := newWebSource(t, true)
	from := strings.Replace(s.URL, "://", "://ops:hunter2@", 1) + "/p.tar?token=hunter2"
	refused := func(from string, opts options, want string) {
		t.Helper()
		_, err := open(t.Context(), from, opts)
		wantError(t, err, want)
		if err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("a credential is in %v", err)
		}
	}
	wantPackage(t, from, s.opts, "edge", false)
	for status, want := range map[int]string{401: "credentials", 403: "credentials", 404: "check the URL", 0: "it is a web page"} {
		s.serve(status, bytes.Repeat([]byte("<html>"), 200))
		refused(from, s.opts, want)
	}
	refused(from, options{CacheDir: s.opts.CacheDir}, "certificate")
	s.serve(503, nil)
	wantPackage(t, from, s.opts, "edge", true)
	s.Close()
	if warning := wantPackage(t, from, s.opts, "edge", true); strings.Contains(warning, "hunter2") {
		t.Errorf("a credential is in %s", warning)
	}
	refused(from, options{CacheDir: t.TempDir()}, "the cache has no copy")
	refused("https://ops:hunter2/x@127.0.0.1:1/p.tar", s.opts, "percent-encode")
	refused("oci://ops:hunter2@127.0.0.1:1/p:1", s.opts, "docker login")
}

func TestADamagedOrUnwritableCacheCostsOnlyADownload(t *testing.T) {
	s := newWebSource(t, true)
	wantPackage(t, s.URL, s.opts, "edge", false)
	must(t, os.Truncate(filepath.Join(s.opts.CacheDir, "downloads-v1", digest.Sum(tarOf(t, namedMembers("edge")))), 600))
	wantPackage(t, s.URL, s.opts, "edge", false)

	s.opts.CacheDir = save(t, t.TempDir(), "file", nil)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	wantPackage(t, s.URL, s.opts, "edge", false)
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

// undialled answers every request itself.
type undialled struct{ plain *bool }

func (u undialled) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme == "http" {
		*u.plain = true
	}
	return nil, errors.New("no network")
}

func TestPlainHTTPIsForLoopbackOnly(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	for from, want := range map[string]bool{
		"http://127.0.0.1:1/p.tar": true, "oci://localhost:1/edge:1": true,
		"http://files.invalid/p.tar": false, "oci://10.0.0.1:1/edge:1": false,
	} {
		plain := false
		_, err := open(t.Context(), from, options{CacheDir: t.TempDir(), Transport: undialled{&plain}})
		if err == nil || plain != want {
			t.Errorf("%s: plain HTTP tried %t, error %v", from, plain, err)
		}
	}
}
