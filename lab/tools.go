package lab

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// tool is one program of a release.
type tool struct {
	release release
	// versionArgs make the program print its version, and accept matches that of a copy on PATH that will do.
	versionArgs string
	accept      string
}

// ToolNames lists the programs that Tool provides.
func ToolNames() []string { return slices.Sorted(maps.Keys(knownTools())) }

// Tool returns the path of one of ToolNames: a suitable copy on PATH, else conda-forge's if micromamba is on PATH,
// else its project's own download. Only shellcheck can need root, because its last resort is Debian's package.
func Tool(ctx context.Context, name string) (string, error) {
	t, ok := knownTools()[name]
	if !ok {
		return "", fmt.Errorf("unknown tool %q: choose from %s", name, strings.Join(ToolNames(), ", "))
	}
	return t.find(ctx, name)
}

func (t tool) find(ctx context.Context, name string) (string, error) {
	if path, ok := t.onPath(ctx, name); ok {
		return path, nil
	}
	prefix, err := t.release.fetch(ctx)
	if err != nil {
		return "", err
	}
	for _, place := range t.release.places {
		if found, _ := fs.Glob(os.DirFS(prefix), place); len(found) > 0 { // the patterns are well formed
			return filepath.Join(prefix, found[0]), nil
		}
	}
	return filepath.Join(prefix, "bin", name), nil
}

func (t tool) onPath(ctx context.Context, name string) (string, bool) {
	path, err := exec.LookPath(name)
	if err != nil || t.accept == "" {
		return "", false
	}
	// A directory from Tools may be on PATH; its links must not be chained into a new one.
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return "", false
	}
	cmd := command(ctx, path, strings.Fields(t.versionArgs)...)
	cmd.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1")
	out, err := output(cmd, name)
	return path, err == nil && regexp.MustCompile(t.accept).MatchString(out)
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

func (r release) name() string { return r.pkg + "-" + r.version }

// fetch returns a prefix whose bin directory holds the release's programs.
func (r release) fetch(ctx context.Context) (string, error) {
	recipe := []string{r.pkg, r.version}
	// What micromamba installed stays in use where it is off PATH, as it often is under sudo.
	if _, err := exec.LookPath("micromamba"); err == nil || isCached(r.name(), recipe) {
		return cached(ctx, r.name(), recipe, func(dir string) error { return r.conda(ctx, dir) })
	}
	if r.debian == "" && len(r.downloads) == 0 {
		return "", fmt.Errorf("%s publishes no SHA-256 of its builds. Put version %s or micromamba on PATH", r.pkg, r.version)
	}
	if r.debian == "" {
		return downloaded(ctx, r.name(), r.downloads)
	}
	if !exists(r.debian) {
		if err := Install(ctx, map[string]string{r.debian: r.pkg}); err != nil {
			return "", fmt.Errorf("installing Debian's %s: %w. Put %s %s or micromamba on PATH", r.pkg, err, r.pkg, r.version)
		}
	}
	return filepath.Dir(filepath.Dir(r.debian)), nil
}

// conda makes dir a prefix holding the conda-forge package and what it depends on.
func (r release) conda(ctx context.Context, dir string) error {
	// micromamba refuses a directory that it did not make.
	if err := os.Remove(dir); err != nil {
		return err
	}
	// Runs that share micromamba's package cache trip over each other's locks.
	return locked(ctx, "micromamba", func() error {
		return run(ctx, "micromamba", "create", "--yes", "--quiet", "--prefix", dir,
			"--override-channels", "--channel", "conda-forge", r.pkg+"="+r.version)
	})
}
