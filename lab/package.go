package lab

import (
	"context"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"log"
	"maps"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/google/go-containerregistry/pkg/registry"
	"golang.org/x/sync/errgroup"

	"terraform-provider-cargoship/internal/bundle/build"
)

const (
	// OldVersion is the Kubernetes version in the "old" package.
	OldVersion = "1.33.4"
	// NewVersion is the Kubernetes version in the "new" package.
	NewVersion = "1.34.3"
	// PauseImage is in both packages and runs until it is stopped, so it serves as a test workload.
	PauseImage = imageRegistry + "/pause:3.10"
	// Lean stands for the upstream package without CoreDNS, kube-proxy or traffic between nodes, for tests that need none.
	Lean = "upstream-lean"
)

//go:embed distro/upstream
var upstreamFiles embed.FS

// imageCode is part of a package's recipe, so that a change to the images rebuilds it.
//
//go:embed images.go
var imageCode string

// parts are the cached directories that a package is put together from.
type parts struct {
	kubernetes string
	runtime    string
	compiled   string
}

// Distros lists the engines that the lab has packages of.
func Distros() []string { return []string{"upstream", "k3s", "rke2"} }

func versionOf(age string) string {
	return map[string]string{"old": OldVersion, "new": NewVersion}[age]
}

// Package returns the path of an offline package, built with the product's own builder.
// The distro is "upstream" or Lean, or "k3s" or "rke2" for the stand-in engine; age is "old" or "new".
func Package(ctx context.Context, distro, age string) (string, error) {
	source, err := sourceOf(ctx, distro, age)
	if err != nil {
		return "", err
	}
	return source.build(ctx, "package", func(ctx context.Context, src, out, registry string) error {
		_, err := build.Create(ctx, build.Options{Dir: src, Output: out, RegistryOverrides: map[string]string{imageRegistry: registry, labRegistry: registry}})
		return err
	})
}

// packageSource is all that a package is made from.
type packageSource struct {
	distro, version string
	// definition is distro.yaml and the files beside it, by name.
	definition map[string]string
	images     map[string]image
	recipe     []string
}

func sourceOf(ctx context.Context, distro, age string) (packageSource, error) {
	version := versionOf(age)
	if version == "" || distro != Lean && !slices.Contains(Distros(), distro) {
		return packageSource{}, fmt.Errorf("the lab has no package %q %q: choose upstream, k3s or rke2, and old or new", distro, age)
	}
	if distro != "upstream" && distro != Lean {
		return standinSource(ctx, distro, age)
	}
	p, err := gatherParts(ctx, version)
	if err != nil {
		return packageSource{}, err
	}
	var addOns map[string]image
	if distro != Lean {
		if addOns, err = addOnImages(ctx, p); err != nil {
			return packageSource{}, err
		}
	}
	images, err := kubernetesImages(ctx, version, p, addOns)
	if err != nil {
		return packageSource{}, err
	}
	definition, err := renderDefinition(version, p, slices.Sorted(maps.Keys(images)))
	if err != nil {
		return packageSource{}, fmt.Errorf("writing the package definition: %w", err)
	}
	return packageSource{"upstream", version, definition, images, []string{fmt.Sprint(definition, p, addOns), imageCode}}, nil
}

func gatherParts(ctx context.Context, version string) (parts, error) {
	var p parts
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() (err error) {
		p.kubernetes, err = kubernetesPrefix(ctx, kubernetesRelease("kubernetes", version, kubernetesPrograms()...))
		return err
	})
	g.Go(func() (err error) {
		p.runtime, err = containerRuntime(ctx)
		return err
	})
	g.Go(func() (err error) {
		p.compiled, err = compiledPrograms(ctx)
		return err
	})
	err := g.Wait()
	return p, err
}

// binaries maps each executable's path on a host to its path on this machine.
func (p parts) binaries() map[string]string {
	files := map[string]string{"/usr/local/bin/runc": filepath.Join(p.runtime, "usr/sbin/runc")}
	for _, name := range []string{"kubeadm", "kubelet", "kubectl"} {
		files["/usr/local/bin/"+name] = filepath.Join(p.kubernetes, "bin", name)
	}
	for _, name := range []string{"containerd", "containerd-shim-runc-v2", "ctr"} {
		files["/usr/local/bin/"+name] = filepath.Join(p.runtime, "usr/bin", name)
	}
	for _, name := range []string{"bridge", "host-local", "loopback"} {
		files["/opt/cni/bin/"+name] = filepath.Join(p.runtime, "usr/lib/cni", name)
	}
	return files
}

// renderDefinition returns distro.yaml and the files beside it, by name.
func renderDefinition(version string, p parts, images []string) (map[string]string, error) {
	data := struct {
		Version  string
		Pause    string
		Images   []string
		Binaries map[string]string
		AddOns   bool
	}{Version: version, Images: images, AddOns: slices.Contains(images, routesImage), Binaries: p.binaries()}
	// Where kubeadm wants a newer pause than PauseImage, that one sorts last.
	for _, ref := range images {
		if strings.HasPrefix(ref, imageRegistry+"/pause:") {
			data.Pause = ref
		}
	}

	paths, err := fs.Glob(upstreamFiles, "distro/upstream/*")
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, path := range paths {
		tmpl, err := template.ParseFS(upstreamFiles, path)
		if err != nil {
			return nil, err
		}
		var text strings.Builder
		if err := tmpl.Execute(&text, data); err != nil {
			return nil, err
		}
		files[tmpl.Name()] = text.String()
	}
	return files, nil
}

// A builder makes a package in out from the definition in src, with its images from the registry at that address.
type builder func(ctx context.Context, src, out, registry string) error

// build returns the path of the package, which is cached under a name that starts with kind.
func (s packageSource) build(ctx context.Context, kind string, create builder) (string, error) {
	dir, err := cached(ctx, kind+"-"+s.distro+"-"+s.version, s.recipe, func(dir string) error {
		src := filepath.Join(dir, "src")
		if err := writeTree(src, s.definition); err != nil {
			return err
		}
		server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
		defer server.Close()
		addr := server.Listener.Addr().String()
		if err := pushImages(ctx, addr, s.images); err != nil {
			return err
		}
		return create(ctx, src, dir, addr)
	})
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "cargoship-lab-"+s.distro+"-amd64-"+s.version+".tar.zst"), nil
}
