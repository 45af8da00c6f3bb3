// Package scaffold writes the source of a package for an official k3s, RKE2 or
// Kubernetes release: a distro.yaml and the units that it names.
package scaffold

import (
	"bytes"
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

type file struct {
	path    string
	content []byte
}

// Init writes the files and returns their paths. It writes all of them or
// none, and never replaces one.
func Init(opts Options) ([]string, error) {
	r, err := newRelease(opts)
	if err != nil {
		return nil, err
	}
	files, err := render(r, opts.Dir)
	if err != nil {
		return nil, fmt.Errorf("rendering the %s templates: %w", r.Distro, err)
	}
	if err := os.MkdirAll(filepath.Clean(opts.Dir), 0o755); err != nil {
		return nil, fmt.Errorf("making the directory: %w", err)
	}
	var written []string
	for _, f := range files {
		if err := f.create(); err != nil {
			for _, name := range written {
				err = errors.Join(err, os.Remove(name))
			}
			return nil, err
		}
		written = append(written, f.path)
	}
	return written, nil
}

func render(r release, dir string) ([]file, error) {
	entries, err := fs.ReadDir(templates, path.Join("templates", r.Distro))
	if err != nil {
		return nil, err
	}
	var files []file
	for _, entry := range entries {
		t, err := template.ParseFS(templates, path.Join("templates", r.Distro, entry.Name()))
		if err != nil {
			return nil, err
		}
		var content bytes.Buffer
		if err := t.Execute(&content, r); err != nil {
			return nil, err
		}
		files = append(files, file{filepath.Join(dir, entry.Name()), content.Bytes()})
	}
	return files, nil
}

func (f file) create() error {
	out, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, so nothing was written; give another directory, or remove it", f.path)
	} else if err != nil {
		return err
	}
	_, err = out.Write(f.content)
	if err := errors.Join(err, out.Close()); err != nil {
		return errors.Join(err, os.Remove(f.path))
	}
	return nil
}
