package bundle_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/internal/scratch"
	"terraform-provider-cargoship/internal/record"
)

func scratchDirs(t *testing.T, parent string) []string {
	t.Helper()
	dirs, err := filepath.Glob(filepath.Join(parent, scratch.Prefix+"*"))
	must(t, err)
	return dirs
}

func TestManyHostsShareOneUnpackedCopyUntilClose(t *testing.T) {
	path, cacheDir := save(t, t.TempDir(), "p.tar", tarOf(t, plainMembers(plainDefinition))), t.TempDir()
	p := openAt(t, path, cacheDir)
	files := filesFor(t, p, amd64Controller)
	if dirs := scratchDirs(t, cacheDir); len(dirs) != 0 {
		t.Fatalf("Open unpacked into %v", dirs)
	}
	var hosts sync.WaitGroup
	for range 100 {
		hosts.Go(func() {
			r, err := p.Content(t.Context(), files[1])
			if err != nil {
				t.Error(err)
				return
			}
			if got, err := io.ReadAll(r); errors.Join(err, r.Close()) != nil || string(got) != "engine-binary" {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
	hosts.Wait()
	must(t, os.Remove(path))
	if got := contentOf(t, p, files[0]); string(got) != "welcome" || len(scratchDirs(t, cacheDir)) != 1 {
		t.Errorf("got %q from %v", got, scratchDirs(t, cacheDir))
	}

	must(t, p.Close())
	_, err := p.Content(t.Context(), files[0])
	wantError(t, err, "closed")
	if dirs := scratchDirs(t, cacheDir); len(dirs) != 0 {
		t.Errorf("Close left %v", dirs)
	}
}

func TestAnArchiveReplacedAfterOpenYieldsNoChangedFile(t *testing.T) {
	members := plainMembers(plainDefinition)
	data := tarOf(t, members)
	for _, replaced := range [][]byte{bytes.Replace(data, []byte("engine-binary"), []byte("hostile-thing"), 1), tarOf(t, members[:1])} {
		dir := t.TempDir()
		p := openAt(t, save(t, dir, "p.tar", data), t.TempDir())
		save(t, dir, "p.tar", replaced)
		files := filesFor(t, p, amd64Controller)
		engine := slices.IndexFunc(files, func(f bundle.File) bool { return f.Kind == record.KindEngine })
		// Once the change is seen, the files that came before it are withheld too.
		for _, f := range append(files[engine:engine+1:engine+1], files...) {
			_, err := p.Content(t.Context(), f)
			wantError(t, err, "has changed since the package was verified")
		}
	}
}

func TestACancelledHostDoesNotFailTheOthers(t *testing.T) {
	p := openAt(t, save(t, t.TempDir(), "p.tar", tarOf(t, plainMembers(plainDefinition))), t.TempDir())
	file := filesFor(t, p, amd64Controller)[0]
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for range 30 {
		if _, err := p.Content(ctx, file); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
	}
	if got := contentOf(t, p, file); string(got) != "welcome" {
		t.Errorf("got %q", got)
	}
}
