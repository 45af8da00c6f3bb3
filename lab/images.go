package lab

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"golang.org/x/sync/errgroup"
)

const imageRegistry = "registry.k8s.io"

// image is a container image of one layer.
type image struct {
	// files maps a path in the image to the executable on this machine that goes there.
	files      map[string]string
	entrypoint []string
}

// kubernetesImages gives the content of each image that this kubeadm asks for, by reference. addOns may be nil.
func kubernetesImages(ctx context.Context, version string, p parts, addOns map[string]image) (map[string]image, error) {
	list, err := output(command(ctx, filepath.Join(p.kubernetes, "bin/kubeadm"),
		"config", "images", "list", "--kubernetes-version", version), "listing kubeadm's images")
	if err != nil {
		return nil, err
	}
	pause := image{files: map[string]string{"pause": filepath.Join(p.compiled, "pause")}, entrypoint: []string{"/pause"}}
	images := map[string]image{PauseImage: pause}
	for ref, img := range addOns {
		if strings.HasPrefix(ref, labRegistry) {
			images[ref] = img
		}
	}
	for ref := range strings.FieldsSeq(list) {
		switch program, _, _ := strings.Cut(path.Base(ref), ":"); program {
		case "pause":
			images[ref] = pause
		case "coredns", "kube-proxy":
			if addOns != nil {
				images[ref] = addOns[program]
			}
		case "etcd":
			etcdutl, err := Etcdutl(ctx)
			if err != nil {
				return nil, err
			}
			images[ref] = image{files: map[string]string{
				"usr/local/bin/etcd":    filepath.Join(p.compiled, "etcd"),
				"usr/local/bin/etcdctl": filepath.Join(p.compiled, "etcdctl"),
				"usr/local/bin/etcdutl": etcdutl,
			}}
		case "kube-apiserver", "kube-controller-manager", "kube-scheduler":
			// conda-forge's builds are position-independent: they need the loader, though no library.
			images[ref] = image{files: map[string]string{
				"usr/local/bin/" + program:   filepath.Join(p.kubernetes, "bin", program),
				"lib64/ld-linux-x86-64.so.2": filepath.Join(p.runtime, "lib/x86_64-linux-gnu/ld-linux-x86-64.so.2"),
			}}
		}
	}
	return images, nil
}

// pushImages builds the images and pushes them to the registry at addr.
func pushImages(ctx context.Context, addr string, images map[string]image) error {
	g, ctx := errgroup.WithContext(ctx)
	for ref, img := range images {
		g.Go(func() error {
			tag, err := name.NewTag(addr + ref[strings.Index(ref, "/"):])
			if err != nil {
				return fmt.Errorf("naming image %s: %w", ref, err)
			}
			built, err := img.build()
			if err != nil {
				return fmt.Errorf("building image %s: %w", ref, err)
			}
			if err := remote.Write(tag, built, remote.WithContext(ctx)); err != nil {
				return fmt.Errorf("pushing image %s: %w", ref, err)
			}
			return nil
		})
	}
	return g.Wait()
}

func (i image) build() (v1.Image, error) {
	var buf bytes.Buffer
	tw := tar.NewWriter(&buf)
	for _, target := range slices.Sorted(maps.Keys(i.files)) {
		data, err := os.ReadFile(i.files[target])
		if err != nil {
			return nil, err
		}
		if err := tw.WriteHeader(&tar.Header{Name: target, Mode: 0o755, Size: int64(len(data))}); err != nil {
			return nil, err
		}
		if _, err := tw.Write(data); err != nil {
			return nil, err
		}
	}
	if err := tw.Close(); err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(buf.Bytes())), nil
	}, tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS:           "linux",
		Architecture: "amd64",
		RootFS:       v1.RootFS{Type: "layers"},
		Config:       v1.Config{Entrypoint: i.entrypoint, Env: []string{"PATH=/usr/local/bin"}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}
