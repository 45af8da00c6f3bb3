package lab

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

func emptyCache(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
}

func TestEachRecipeIsBuiltOnce(t *testing.T) {
	emptyCache(t)
	var builds atomic.Int32
	var wg sync.WaitGroup
	for _, recipe := range []string{"a", "a", "a", "b", "b"} {
		wg.Go(func() {
			if _, err := cached(t.Context(), "thing", []string{recipe}, func(string) error {
				builds.Add(1)
				return nil
			}); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if got := builds.Load(); got != 2 {
		t.Errorf("two recipes took %d builds", got)
	}
}

func TestAFailedBuildIsRedoneFromScratch(t *testing.T) {
	emptyCache(t)
	broken := errors.New("broken")
	_, err := cached(t.Context(), "thing", nil, func(dir string) error {
		return errors.Join(broken, os.WriteFile(filepath.Join(dir, "half"), nil, 0o600))
	})
	if !errors.Is(err, broken) {
		t.Fatalf("got %v, want the build's error", err)
	}
	dir, err := cached(t.Context(), "thing", nil, func(dir string) error {
		return os.WriteFile(filepath.Join(dir, "whole"), nil, 0o600)
	})
	if err != nil {
		t.Fatal(err)
	}
	if exists(filepath.Join(dir, "half")) || !exists(filepath.Join(dir, "whole")) {
		t.Error("the second build did not replace the first")
	}
}
