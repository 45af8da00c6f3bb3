// Package scaffold writes the source of a package for an official k3s, RKE2 or
// Kubernetes release: a distro.yaml and the units that it names.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"text/template"
)

//go:embed templates
var templates embed.FS

// Options are the settings for Init.
type Options struct {
	// Distro is k3s, rke2 or upstream, which may be called kubeadm or kubernetes.
	Distro string
	// Version is in a package's spelling or a host's.
	Version string
	// Architectures are those of the hosts. The default is amd64.
	Architectures []string
	// Dir is made if it is absent.
	Dir string
}

// Init writes the files and returns their paths. It writes all of them or
// none, and never replaces one.
func Init(opts Options) ([]string, error) {
	r, err := newRelease(opts)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Clean(opts.Dir), 0o755); err != nil {
		return nil, fmt.Errorf("making the directory: %w", err)
	}
	sources, _ := fs.Glob(templates, "templates/"+r.Distro+"/*") // the pattern is well formed
	var written []string
	for _, source := range sources {
		name := filepath.Join(opts.Dir, path.Base(source))
		if err := create(name, template.Must(template.ParseFS(templates, source)), r); err != nil {
			for _, name := range written {
				err = errors.Join(err, os.Remove(name))
			}
			return nil, err
		}
		written = append(written, name)
	}
	return written, nil
}

func create(name string, t *template.Template, r release) error {
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, so nothing was written; give another directory, or remove it", name)
	} else if err != nil {
		return err
	}
	if err := errors.Join(t.Execute(out, r), out.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}
