package lab

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"text/template"
)

const standinModule = "module standin\n\ngo 1.26.0\n\nrequire gopkg.in/yaml.v3 v3.0.1\n"

const standinSum = `gopkg.in/check.v1 v0.0.0-20161208181325-20d25e280405/go.mod h1:Co6ibVJAznAaIkqp8huTwlJQCZ016jof/cbN4VW5Yz0=
gopkg.in/yaml.v3 v3.0.1 h1:fxVm/GzAzEWqLHuvctI91KS9hhNmmWOoWu0XTYJS7CA=
gopkg.in/yaml.v3 v3.0.1/go.mod h1:K4uyk7z7BCEPqu6E+C64Yfv1cQ7kz7rIZviUmN+EgEM=
`

//go:embed standin/*.go distro/standin
var standinFiles embed.FS

// standin is what the templates in distro/standin are given.
type standin struct {
	Distro, Version, Role string
	// Image is empty for a definition without images.
	Image  string
	Engine string
	// ControlPlane maps each program's name to its path on this machine.
	ControlPlane map[string]string
	pause        string
}

// Definition writes the source of a package into dir, for a test to edit and build.
// That of "k3s" or "rke2" names no images, so building it needs no registry.
func Definition(ctx context.Context, distro, age, dir string) error {
	if distro == "upstream" || distro == Lean {
		source, err := sourceOf(ctx, distro, age)
		if err != nil {
			return err
		}
		return writeTree(dir, source.definition)
	}
	s, err := gatherStandin(ctx, distro, age)
	if err != nil {
		return err
	}
	files, err := s.definition()
	if err != nil {
		return err
	}
	return writeTree(dir, files)
}

func standinSource(ctx context.Context, distro, age string) (packageSource, error) {
	s, err := gatherStandin(ctx, distro, age)
	if err != nil {
		return packageSource{}, err
	}
	s.Image = PauseImage
	files, err := s.definition()
	if err != nil {
		return packageSource{}, err
	}
	pause := image{files: map[string]string{"pause": s.pause}, entrypoint: []string{"/pause"}}
	return packageSource{distro, s.Version, files, map[string]image{PauseImage: pause}, []string{fmt.Sprint(files), imageCode}}, nil
}

func gatherStandin(ctx context.Context, distro, age string) (standin, error) {
	version, suffix := versionOf(age), map[string]string{"k3s": "-k3s1", "rke2": "-rke2r1"}[distro]
	if version == "" || suffix == "" {
		return standin{}, fmt.Errorf("the lab has no stand-in %q %q: choose k3s or rke2, and old or new", distro, age)
	}
	p, err := gatherParts(ctx, version)
	if err != nil {
		return standin{}, err
	}
	s := standin{Distro: distro, Version: version + suffix, ControlPlane: map[string]string{"etcd": filepath.Join(p.compiled, "etcd")}}
	for _, name := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"} {
		s.ControlPlane[name] = filepath.Join(p.kubernetes, "bin", name)
	}
	if s.ControlPlane["helm"], err = Tool(ctx, "helm"); err != nil {
		return standin{}, err
	}
	if s.ControlPlane["etcdutl"], err = Etcdutl(ctx); err != nil {
		return standin{}, err
	}
	s.pause = filepath.Join(p.compiled, "pause")
	s.Engine, err = compileStandin(ctx, version)
	return s, err
}

// compileStandin builds from the embedded source, so that it works wherever the lab is run from.
func compileStandin(ctx context.Context, version string) (string, error) {
	paths, err := fs.Glob(standinFiles, "standin/*.go")
	if err != nil {
		return "", err
	}
	source := map[string]string{"go.mod": standinModule, "go.sum": standinSum}
	for _, name := range paths {
		text, err := standinFiles.ReadFile(name)
		if err != nil {
			return "", err
		}
		source[path.Base(name)] = string(text)
	}
	dir, err := cached(ctx, "standin-"+version, []string{fmt.Sprint(source)}, func(dir string) error {
		src := filepath.Join(dir, "src")
		if err := writeTree(src, source); err != nil {
			return err
		}
		cmd := command(ctx, "go", "build", "-trimpath", "-buildvcs=false",
			"-ldflags=-s -w -X main.kubernetesVersion="+version, "-o", filepath.Join(dir, "standin"), ".")
		cmd.Dir = src
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
		_, err := output(cmd, "building the stand-in engine")
		return err
	})
	return filepath.Join(dir, "standin"), err
}

// definition returns distro.yaml and the files beside it, by name.
func (s standin) definition() (map[string]string, error) {
	templates, err := template.ParseFS(standinFiles, "distro/standin/*")
	if err != nil {
		return nil, err
	}
	type file struct{ name, template, role string }
	wanted := []file{
		{"distro.yaml", "distro.yaml", ""},
		{s.Distro + "-server.service", "unit.service", "server"},
		{s.Distro + "-agent.service", "unit.service", "agent"},
	}
	if s.Distro == "rke2" {
		wanted = append(wanted, file{"rke2-killall.sh", "rke2-killall.sh", ""})
	}
	files := map[string]string{}
	for _, f := range wanted {
		s.Role = f.role
		var text strings.Builder
		if err := templates.ExecuteTemplate(&text, f.template, s); err != nil {
			return nil, fmt.Errorf("writing %s: %w", f.name, err)
		}
		files[f.name] = text.String()
	}
	return files, nil
}
