package lab

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sha(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// zipOf and tarGzOf return an archive in which each file holds its own path.
func zipOf(t *testing.T, names ...string) string {
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	for _, name := range names {
		file, err := w.Create(name)
		must(t, err)
		_, err = file.Write([]byte(name))
		must(t, err)
	}
	must(t, w.Close())
	return buf.String()
}

func tarGzOf(t *testing.T, names ...string) string {
	var buf bytes.Buffer
	compressed := gzip.NewWriter(&buf)
	w := tar.NewWriter(compressed)
	for _, name := range names {
		must(t, w.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(name))}))
		_, err := w.Write([]byte(name))
		must(t, err)
	}
	must(t, errors.Join(w.Close(), compressed.Close()))
	return buf.String()
}

// serve returns the base URL of the files. The connection drops halfway through one whose name starts with "cut".
func serve(t *testing.T, files map[string]string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, ok := files[r.URL.Path[1:]]
		if !ok {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Length", strconv.Itoa(len(content)))
		if strings.HasPrefix(r.URL.Path, "/cut") {
			content = content[:len(content)/2]
		}
		fmt.Fprint(w, content)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/"
}

func wantProgram(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	info, err := os.Stat(path)
	must(t, err)
	if string(got) != want || info.Mode()&0o100 == 0 {
		t.Errorf("%s holds %q with mode %v, want an executable %q", path, got, info.Mode(), want)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error that says %q", err, part)
		}
	}
}

func TestADownloadYieldsItsProgramsAndNothingElse(t *testing.T) {
	for file, c := range map[string]struct {
		content string
		members []string
		want    map[string]string
	}{
		"bare":          {"code", nil, map[string]string{"bare": "code"}},
		"flat.zip":      {zipOf(t, "LICENSE", "a"), []string{"a"}, map[string]string{"a": "a"}},
		"nested.zip":    {zipOf(t, "a", "d/a"), []string{"d/a"}, map[string]string{"a": "d/a"}},
		"flat.tar.gz":   {tarGzOf(t, "docs/a", "./a"), []string{"a"}, map[string]string{"a": "./a"}},
		"nested.tar.gz": {tarGzOf(t, "d/b", "d/c", "d/a"), []string{"d/a", "d/b"}, map[string]string{"a": "d/a", "b": "d/b"}},
	} {
		t.Run(file, func(t *testing.T) {
			emptyCache(t)
			base := serve(t, map[string]string{file: c.content, "sums": sha(c.content) + "  " + file + "\n"})
			prefix, err := downloaded(t.Context(), "thing", []download{{base + file, base + "sums", c.members}})
			must(t, err)
			for name, want := range c.want {
				wantProgram(t, filepath.Join(prefix, "bin", name), want)
			}
			if got, _ := filepath.Glob(filepath.Join(prefix, "*/*")); len(got) != len(c.want) {
				t.Errorf("the prefix holds %q", got)
			}
		})
	}
}

func TestAFailedDownloadSaysWhyAndLeavesNoFile(t *testing.T) {
	zipped, tarred := zipOf(t, "b"), tarGzOf(t, "b")
	base := serve(t, map[string]string{
		"good": "code", "altered": "evil", "unlisted": "code", "cut": "code", "a.zip": zipped, "a.tar.gz": tarred,
		"sums": fmt.Sprintf("%[1]s  good\n%[1]s  altered\n%[1]s  cut\n%[1]s  gone\n%s  a.zip\n%s  a.tar.gz\n",
			sha("code"), sha(zipped), sha(tarred)),
	})
	sums := base + "sums"
	for name, c := range map[string]struct {
		download download
		cause    string
	}{
		"wrong checksum":    {download{base + "altered", sums, nil}, sha("evil") + ", but " + sums + " says " + sha("code")},
		"no checksum":       {download{base + "unlisted", sums, nil}, "holds no SHA-256 of unlisted"},
		"no checksum file":  {download{base + "unlisted", base + "lost", nil}, "lost: the server answered 404"},
		"no file":           {download{base + "gone", sums, nil}, "gone: the server answered 404"},
		"truncated body":    {download{base + "cut", sums, nil}, "cut: unexpected EOF"},
		"not in the zip":    {download{base + "a.zip", sums, []string{"b", "a"}}, "a.zip: the archive has no such file"},
		"not in the tar.gz": {download{base + "a.tar.gz", sums, []string{"b", "a"}}, "a.tar.gz: the archive has no such file"},
	} {
		t.Run(name, func(t *testing.T) {
			emptyCache(t)
			_, err := downloaded(t.Context(), "thing", []download{{base + "good", sums, nil}, c.download})
			wantError(t, err, c.cause, "Try again, or put micromamba on PATH")
			root, err := cacheRoot()
			must(t, err)
			must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() && filepath.Ext(path) != ".lock" {
					t.Errorf("the cache holds %s", path)
				}
				return err
			}))
		})
	}
}
