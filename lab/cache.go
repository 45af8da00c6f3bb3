package lab

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

func cacheRoot() (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("finding the lab's cache: %w", err)
	}
	root := filepath.Join(dir, "cargoship-lab")
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", fmt.Errorf("creating the lab's cache: %w", err)
	}
	return root, nil
}

// locked runs fn while no other process or goroutine holds the lock of that name.
func locked(ctx context.Context, name string, fn func() error) error {
	root, err := cacheRoot()
	if err != nil {
		return err
	}
	lock := flock.New(filepath.Join(root, name+".lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return fmt.Errorf("waiting for %s: %w", lock.Path(), err)
	}
	defer lock.Close()
	return fn()
}

// cached returns the directory that build filled for this recipe, building it if no earlier build finished.
// The build happens in place, because a conda prefix cannot be moved.
func cached(ctx context.Context, name string, recipe []string, build func(dir string) error) (string, error) {
	root, err := cacheRoot()
	if err != nil {
		return "", err
	}
	key := cacheKey(name, recipe)
	dir := filepath.Join(root, key)
	done := dir + ".done"

	err = locked(ctx, key, func() error {
		if isCached(name, recipe) {
			return nil
		}
		fmt.Fprintf(os.Stderr, "lab: preparing %s (first use only)\n", name)
		for _, stale := range []string{done, dir} {
			if err := os.RemoveAll(stale); err != nil {
				return err
			}
		}
		if err := os.Mkdir(dir, 0o755); err != nil {
			return err
		}
		if err := build(dir); err != nil {
			return err
		}
		return os.WriteFile(done, nil, 0o644)
	})
	if err != nil {
		return "", fmt.Errorf("preparing %s: %w", name, err)
	}
	return dir, nil
}

func cacheKey(name string, recipe []string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", recipe))
	return fmt.Sprintf("%s-%x", name, sum[:6])
}

// isCached says whether a build of this recipe has finished.
func isCached(name string, recipe []string) bool {
	root, err := cacheRoot()
	dir := filepath.Join(root, cacheKey(name, recipe))
	return err == nil && exists(dir+".done") && exists(dir)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
