package lab

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// tool is a program from conda-forge.
type tool struct {
	pkg     string
	version string
	// accept matches the --version output of a copy on PATH that will do instead. Empty accepts none.
	accept string
}

func knownTools() map[string]tool {
	return map[string]tool{
		"tofu":          {"opentofu", "1.11.5", `OpenTofu v1\.11\.5\s`},
		"terraform":     {"terraform", "1.15.5", `Terraform v1\.15\.5\s`},
		"golangci-lint": {"golangci-lint", "2.12.2", `version v?2\.12\.2\s`},
		"shellcheck":    {"shellcheck", "0.10.0", `version: 0\.(9|1\d)\.`},
		"etcd":          {"etcd", "3.4.16", ""},
		"etcdctl":       {"etcd", "3.4.16", ""},
		"kubectl":       {"kubernetes-client", OldVersion, ""},
	}
}

// Tool returns the path of tofu, terraform, kubectl, etcd, etcdctl, golangci-lint or shellcheck, fetching it if need be.
// It does not need root.
func Tool(ctx context.Context, name string) (string, error) {
	t, ok := knownTools()[name]
	if !ok {
		return "", fmt.Errorf("unknown tool %q: choose from %s", name,
			strings.Join(slices.Sorted(maps.Keys(knownTools())), ", "))
	}
	if path, ok := t.onPath(ctx, name); ok {
		return path, nil
	}
	prefix, err := conda(ctx, t.pkg, t.version)
	if err != nil {
		return "", err
	}
	return filepath.Join(prefix, "bin", name), nil
}

func (t tool) onPath(ctx context.Context, name string) (string, bool) {
	path, err := exec.LookPath(name)
	if err != nil || t.accept == "" {
		return "", false
	}
	cmd := command(ctx, path, "--version")
	cmd.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1")
	if out, err := output(cmd, name); err != nil || !regexp.MustCompile(t.accept).MatchString(out) {
		return "", false
	}
	// A directory from Tools may be on PATH; its links must not be chained into a new one.
	path, err = filepath.EvalSymlinks(path)
	return path, err == nil
}

// Tools returns a directory for PATH that holds the named tools.
func Tools(ctx context.Context, names ...string) (string, error) {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	paths := make([]string, len(names))
	for i, name := range names {
		var err error
		if paths[i], err = Tool(ctx, name); err != nil {
			return "", err
		}
	}
	return cached(ctx, "tools", paths, func(dir string) error {
		for i, name := range names {
			if err := os.Symlink(paths[i], filepath.Join(dir, name)); err != nil {
				return err
			}
		}
		return nil
	})
}

// conda returns a prefix holding one conda-forge package and what it depends on.
func conda(ctx context.Context, pkg, version string) (string, error) {
	return cached(ctx, pkg+"-"+version, []string{pkg, version}, func(dir string) error {
		if _, err := exec.LookPath("micromamba"); err != nil {
			return errors.New("it comes from conda-forge: install micromamba and put it on PATH")
		}
		// micromamba refuses a directory that it did not make.
		if err := os.Remove(dir); err != nil {
			return err
		}
		// Runs that share micromamba's package cache trip over each other's locks.
		return locked(ctx, "micromamba", func() error {
			return run(ctx, "micromamba", "create", "--yes", "--quiet", "--prefix", dir,
				"--override-channels", "--channel", "conda-forge", pkg+"="+version)
		})
	})
}
