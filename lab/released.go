package lab

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Released is a release of the provider, which is built from this repository's history.
type Released struct {
	Version string
	Commit  string
}

// Releases lists every release whose clusters this build must take over.
func Releases() []Released {
	return []Released{
		{"0.1.0", "679edbd74995861078059063753c74221d49ed8e"},
	}
}

// Provider returns the path of the release's binary. Unless that is cached, the
// working directory must be in a clone that has the commit.
func (r Released) Provider(ctx context.Context) (string, error) {
	const name = "terraform-provider-cargoship"
	dir, err := cached(ctx, "provider-"+r.Version, []string{r.Commit}, func(dir string) error {
		src := filepath.Join(dir, "src")
		if err := r.export(ctx, src); err != nil {
			return err
		}
		cmd := command(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -X main.version="+r.Version, "-o", filepath.Join(dir, name), ".")
		cmd.Dir = src
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
		if _, err := output(cmd, "building release "+r.Version); err != nil {
			return err
		}
		return os.RemoveAll(src)
	})
	return filepath.Join(dir, name), err
}

// export writes the release's source into dir.
func (r Released) export(ctx context.Context, dir string) error {
	if err := run(ctx, "git", "cat-file", "-e", r.Commit+"^{commit}"); err != nil {
		return fmt.Errorf("release %s is built from commit %s, which this checkout lacks; use a clone with its history, or run git fetch --unshallow: %w", r.Version, r.Commit, err)
	}
	// From a subdirectory, git archive takes that directory alone.
	top, err := output(command(ctx, "git", "rev-parse", "--show-toplevel"), "finding the repository")
	if err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	archive := filepath.Join(dir, "source.tar")
	if err := run(ctx, "git", "-C", strings.TrimSpace(top), "archive", "-o", archive, r.Commit); err != nil {
		return err
	}
	return run(ctx, "tar", "-C", dir, "-xf", archive)
}

// Package is the lab's "old" package of a distro, as the release's own package create makes it.
func (r Released) Package(ctx context.Context, distro string) (string, error) {
	provider, err := r.Provider(ctx)
	if err != nil {
		return "", err
	}
	source, err := sourceOf(ctx, distro, "old")
	if err != nil {
		return "", err
	}
	source.recipe = append(source.recipe, r.Commit)
	return source.build(ctx, "package-by-"+r.Version, func(ctx context.Context, src, out, registry string) error {
		return run(ctx, provider, "package", "create", src, "-o", out, "--registry-override", imageRegistry+"="+registry)
	})
}
