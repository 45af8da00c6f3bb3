package bundle_test

import (
	"bytes"
	"crypto/elliptic"
	"net/http"
	"os"
	"reflect"
	"testing"

	"terraform-provider-cargoship/internal/bundle/build"
	"terraform-provider-cargoship/internal/bundle/source"
)

func created(t *testing.T, arch string) string {
	t.Helper()
	dir := sourceDir(t, "files: [{source: local, target: /a, executable: true}, {source: local, target: /same}, {source: empty, target: /empty}]")
	save(t, dir, "empty", nil)
	path, err := build.Create(t.Context(), build.Options{Dir: dir, Output: t.TempDir(), Architectures: []string{arch}})
	must(t, err)
	return path
}

func TestSigningChangesNothingButTheSignature(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	path := created(t, "amd64")
	first, firstPublic := signingKey(t, elliptic.P256())
	second, secondPublic := signingKey(t, elliptic.P256())
	want := openAt(t, path, t.TempDir()).Definition
	want.Build.Signed = true

	must(t, build.Sign(t.Context(), path, path, first))
	p, err := open(t.Context(), path, options{CacheDir: t.TempDir(), PublicKey: firstPublic})
	if must(t, err); !reflect.DeepEqual(p.Definition, want) {
		t.Errorf("got %+v, want %+v", p.Definition, want)
	}
	must(t, build.Sign(t.Context(), path, path, second))
	again, err := open(t.Context(), path, options{CacheDir: t.TempDir(), PublicKey: secondPublic})
	if must(t, err); again.Digest != p.Digest {
		t.Error("another signature gave another digest")
	}
	_, err = open(t.Context(), path, options{CacheDir: t.TempDir(), PublicKey: firstPublic})
	wantError(t, err, "does not match")

	whole, err := os.ReadFile(path)
	must(t, err)
	cut := save(t, t.TempDir(), "cut.tar.zst", whole[:len(whole)-9])
	wantError(t, build.Sign(t.Context(), cut, path, first), "truncated")
	if kept, _ := os.ReadFile(path); !bytes.Equal(kept, whole) {
		t.Error("a signing that failed has changed its output")
	}
}

func TestPushedPackagesComeBackWholeAndShareATagByArchitecture(t *testing.T) {
	s := newRegistrySource(t)
	digests := map[string]string{}
	for _, arch := range []string{"amd64", "arm64", "amd64"} {
		p := openAt(t, created(t, arch), t.TempDir())
		pushed, err := source.Client{}.Push(t.Context(), p, "oci://"+s.repository)
		if must(t, err); pushed.Tagged != "oci://"+s.repository+":1.10" {
			t.Errorf("it went to %s", pushed.Tagged)
		}
		digests[pushed.Pinned], digests[pushed.Tagged+"?arch="+arch] = p.Digest, p.Digest
	}
	for reference, want := range digests {
		p, err := open(t.Context(), reference, options{CacheDir: t.TempDir()})
		if must(t, err); p.Digest != want {
			t.Errorf("%s is %s, want %s", reference, p.Digest, want)
		}
	}
	s.status.Store(http.StatusUnauthorized)
	_, err := source.Client{}.Push(t.Context(), openAt(t, created(t, "amd64"), t.TempDir()), "oci://"+s.repository)
	wantError(t, err, "docker login")
}
