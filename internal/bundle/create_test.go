package bundle_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"terraform-provider-cargoship/internal/bundle/build"
	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/digest"
)

func sourceDir(t *testing.T, config string) string {
	t.Helper()
	dir := t.TempDir()
	save(t, dir, "distro.yaml", []byte("kind: Distro\nmetadata: {name: edge, version: 1.10, architectures: [amd64, arm64]}\n"+
		"spec:\n  type: upstream\n  version: 1.34.3\n  config:\n    "+config+"\n"))
	save(t, dir, "local", []byte("local"))
	return dir
}

func TestEveryKindOfSourceIsPacked(t *testing.T) {
	plain := tarOf(t, []member{{name: "./top/a", body: "a"}, {name: "top/b", body: "b"}})
	var gz, zipped bytes.Buffer
	gzipWriter, zipWriter := gzip.NewWriter(&gz), zip.NewWriter(&zipped)
	inZip, err := zipWriter.Create("top/a")
	must(t, err)
	_, err = io.WriteString(inZip, "a")
	must(t, err)
	_, err = gzipWriter.Write(plain)
	must(t, err)
	must(t, gzipWriter.Close())
	must(t, zipWriter.Close())

	var requests atomic.Int32
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = w.Write(gz.Bytes())
	}))
	defer server.Close()

	dir := sourceDir(t, fmt.Sprintf(`files:
      - {source: local, target: /plain}
      - {source: local, target: /into, isDirectory: true}
      - {source: tree, target: /tree, isDirectory: true}
      - {source: a.tar, extractPath: top/a, target: /tar}
      - {source: a.tar.zst, extractPath: top/b, target: /zst}
      - {source: a.zip, extractPath: top/a, target: /zip}
      - {source: "%[1]s", extractPath: top/a, target: /gz-a, shasum: %[2]s}
      - {source: "%[1]s", extractPath: top/b, target: /gz-b, shasum: %[3]s}
      - {source: absent, target: /other, selector: {arch: [arm64]}}`,
		strings.Replace(server.URL, "//", "//me:hunter2@", 1)+"/a.tgz?token=hunter2", digest.Sum("a"), strings.ToUpper(digest.Sum("b"))))
	for name, data := range map[string][]byte{"a.tar": plain, "a.tar.zst": zstdOf(t, plain), "a.zip": zipped.Bytes(), "tree/sub/leaf": {}} {
		save(t, dir, name, data)
	}
	path, err := build.Create(t.Context(), build.Options{Dir: dir, Output: t.TempDir(), Architectures: []string{"amd64"}, Client: source.Client{Transport: server.Client().Transport}})
	must(t, err)

	p, got := openAt(t, path, t.TempDir()), map[string]string{}
	for _, f := range filesFor(t, p, amd64Controller) {
		got[f.Target] = string(contentOf(t, p, f))
	}
	want := map[string]string{"/plain": "local", "/into/local": "local", "/tree/sub/leaf": "", "/tar": "a", "/zst": "b", "/zip": "a", "/gz-a": "a", "/gz-b": "b"}
	if !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if name := filepath.Base(path); name != "cargoship-edge-amd64-1.10.tar.zst" || requests.Load() != 1 {
		t.Errorf("got %s after %d requests", name, requests.Load())
	}
	if strings.Contains(fmt.Sprint(p.Definition), "hunter2") {
		t.Error("the package holds the download's credentials")
	}
}

func TestTheSameInputsGiveTheSameBytes(t *testing.T) {
	var built [2][]byte
	for i := range built {
		dir := sourceDir(t, "files: [{source: local, target: /a}, {source: local, target: /b}]")
		must(t, os.Chtimes(filepath.Join(dir, "local"), time.Time{}, time.Unix(int64(1000*i+1), 0)))
		path, err := build.Create(t.Context(), build.Options{Dir: dir, Output: filepath.Join(dir, "new")})
		must(t, err)
		built[i], err = os.ReadFile(filepath.Join(filepath.Dir(path), "cargoship-edge-multi-1.10.tar.zst"))
		must(t, err)
	}
	if !bytes.Equal(built[0], built[1]) {
		t.Error("the builds differ")
	}
}

func TestAFailedBuildNamesTheCauseAndKeepsTheOldPackage(t *testing.T) {
	plainServer := httptest.NewServer(http.NotFoundHandler())
	defer plainServer.Close()
	server := httptest.NewTLSServer(http.RedirectHandler(plainServer.URL, http.StatusFound))
	defer server.Close()
	sum := strings.Repeat("a", 64)
	for config, want := range map[string]string{
		"files: [{source: absent, target: /a}]":                                         "files[0] (absent)",
		"files: [{target: /a}]":                                                         "source is missing",
		"files: [{source: local, target: a}]":                                           "absolute path",
		"files: [{source: local, target: /a b}]":                                        "space in its name",
		"files: [{source: local, target: /a, executable: maybe}]":                       "line 7: expected true or false",
		"files: [{source: local, target: /a, shasum: " + sum + "}]":                     "shasum is aaaa",
		"files: [{source: local, target: /a, selector: {arch: [riscv64]}}]":             "metadata.architectures lacks",
		"files: [{source: local, target: /a}, {source: a.tar, target: /a}]":             "same target",
		"files: [{source: a.tar, target: /a, extractPath: a}]":                          `but it has "top/a"`,
		"files: [{source: a.tar, target: /a, extractPath: link}]":                       "regular file",
		"files: [{source: local, target: /a, extractPath: a}]":                          "not a whole tar",
		"files: [{source: '" + server.URL + "', target: /a}]":                           "no checksum",
		"files: [{source: local, target: /a, shasumFrom: '" + plainServer.URL + "'}]":   "http:// is not allowed",
		"files: [{source: local, target: /a, shasumFrom: '" + server.URL + "'}]":        "http:// is not allowed",
		"files: [{source: '" + plainServer.URL + "', target: /a, shasum: " + sum + "}]": "404",
		"os: {files: [{source: local, target: /a}]}":                                    "no selector.package",
		"charts: [{name: c}]":                   "need the Helm controller",
		"imageConfig: {images: [Not An Image]}": "images[0]",
	} {
		dir, out := sourceDir(t, config), t.TempDir()
		save(t, dir, "a.tar", tarOf(t, []member{{name: "top/a"}, {name: "link", kind: tar.TypeSymlink}}))
		old := save(t, out, "p.tar", []byte("old"))
		_, err := build.Create(t.Context(), build.Options{Dir: dir, Output: old, Client: source.Client{Transport: server.Client().Transport}})
		wantError(t, err, want)

		left, _ := os.ReadDir(out)
		if kept, _ := os.ReadFile(old); string(kept) != "old" || len(left) != 1 {
			t.Errorf("%s: left %v", config, left)
		}
	}
}

func TestFieldsWithNoEffectAreWarnedOf(t *testing.T) {
	var progress strings.Builder
	dir := sourceDir(t, "files: [{source: local, target: /a, shasun: x, x-note: y, perm: 0600}]\n    os: {kernel: [overlay]}")
	_, err := build.Create(t.Context(), build.Options{Dir: dir, Output: dir, Progress: &progress})
	must(t, err)
	for text, want := range map[string]bool{"files[0].shasun": true, "files[0]: perm": true, "os.kernel": false, "x-note": false} {
		if strings.Contains(progress.String(), text) != want {
			t.Errorf("%q in %q should be %v", text, progress.String(), want)
		}
	}
}
