package lab

import (
	"context"
	_ "embed"
	"path/filepath"
)

var (
	// etcd has a module file of its own, to stay out of the product's dependencies.
	//go:embed distro/etcd.mod
	etcdMod string
	//go:embed distro/etcd.sum
	etcdSum string
	//go:embed distro/pause/main.go
	pauseSource string
)

// compiledPrograms returns a directory holding etcd, etcdctl and pause.
func compiledPrograms(ctx context.Context) (string, error) {
	return compile(ctx, "etcd", map[string]string{
		"etcd": "go.etcd.io/etcd/server/v3", "etcdctl": "go.etcd.io/etcd/etcdctl/v3", "pause": ".",
	})
}

// Etcdutl returns the path of etcdutl, from the release of etcd that lab clusters run.
func Etcdutl(ctx context.Context) (string, error) {
	dir, err := compile(ctx, "etcdutl", map[string]string{"etcdutl": "go.etcd.io/etcd/etcdutl/v3"})
	return filepath.Join(dir, "etcdutl"), err
}

// compile returns a directory holding each program, built from its package in etcd's module file.
func compile(ctx context.Context, name string, packages map[string]string) (string, error) {
	return cached(ctx, name, []string{etcdMod, etcdSum, pauseSource}, func(dir string) error {
		src := filepath.Join(dir, "src")
		if err := writeTree(src, map[string]string{"go.mod": etcdMod, "go.sum": etcdSum, "main.go": pauseSource}); err != nil {
			return err
		}
		for program, pkg := range packages {
			if err := goBuild(ctx, src, pkg, filepath.Join(dir, program)); err != nil {
				return err
			}
		}
		return nil
	})
}
