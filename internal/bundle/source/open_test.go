package source

import (
	"os"
	"path/filepath"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/internal/tarfile"
)

func TestRepeatOpenReadsTheIndexAndNotTheArchive(t *testing.T) {
	seal, _, err := bundle.Seal(bundle.Definition{
		Metadata: bundle.Metadata{Name: "edge", Architecture: "amd64"}, Spec: bundle.Spec{Type: "upstream", Version: "1.34.3"},
	}, nil)
	must(t, err)
	var members []tarfile.Member
	for _, e := range seal {
		members = append(members, tarfile.Member{Name: e.Path, Size: e.Size, Data: e.Data})
	}
	path, cacheDir := filepath.Join(t.TempDir(), "p.tar"), t.TempDir()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644)
	must(t, err)
	must(t, tarfile.Write(file, "none", members))
	first, err := Client{}.Open(t.Context(), path, Options{CacheDir: cacheDir})
	must(t, err)

	again, err := cache{cacheDir}.readVerified(t.Context(), file, bundle.Archive{}, false)
	if err != nil || again.Digest != first.Digest {
		t.Errorf("a handle that cannot be read should have been enough: %v", err)
	}
	_, err = cache{cacheDir}.readVerified(t.Context(), file, bundle.Archive{}, true)
	wantError(t, err, "reading the archive")
	must(t, file.Close())
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
