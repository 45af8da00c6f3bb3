package bundle_test

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/source"
)

const plainDefinition = `apiVersion: colonel-byte.dev/v1alpha1
kind: Distro
metadata: {name: edge, version: 1.10, architecture: amd64, aggregateChecksum: "AGGREGATE"}
spec:
  type: upstream
  version: 1.34.3
  config:
    files: [{source: x, target: /etc/motd}]
    os:
      files: [{source: x, target: /usr/bin/kubeadm, executable: "true", selector: {package: binary}}]
`

var amd64Controller = bundle.Target{Arch: "amd64", Role: "controller"}

// member is an entry of an archive that is put together without the builder.
type member struct {
	name, body string
	kind       byte
}

func plainMembers(definition string) []member {
	return sealed(definition, member{name: "files/0/motd", body: "welcome"}, member{name: "os/0/kubeadm", body: "engine-binary"})
}

// sealed appends checksums.txt and then distro.yaml.
func sealed(definition string, members ...member) []member {
	var lines []string
	for _, m := range members {
		lines = append(lines, fmt.Sprintf("%x %s\n", sha256.Sum256([]byte(m.body)), m.name))
	}
	slices.Sort(lines)
	sums := strings.Join(lines, "")
	definition = strings.ReplaceAll(definition, "AGGREGATE", fmt.Sprintf("%x", sha256.Sum256([]byte(sums))))
	return append(members, member{name: "checksums.txt", body: sums}, member{name: "distro.yaml", body: definition})
}

func tarOf(t testing.TB, members []member) []byte {
	t.Helper()
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for _, m := range members {
		must(t, archive.WriteHeader(&tar.Header{Name: m.name, Typeflag: m.kind, Size: int64(len(m.body)), Mode: 0o644}))
		_, err := io.WriteString(archive, m.body)
		must(t, err)
	}
	must(t, archive.Close())
	return out.Bytes()
}

func zstdOf(t testing.TB, data []byte) []byte {
	t.Helper()
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	must(t, err)
	return encoder.EncodeAll(data, nil)
}

func save(t testing.TB, dir, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, data, 0o644))
	return path
}

// options are those of a client and of its Open together.
type options struct {
	CacheDir, PublicKey    string
	Reverify, MetadataOnly bool
	Credentials            source.Credentials
	Transport              http.RoundTripper
}

func open(ctx context.Context, from string, o options) (*bundle.Package, error) {
	client := source.Client{Credentials: o.Credentials, Transport: o.Transport}
	return client.Open(ctx, from, source.Options{CacheDir: o.CacheDir, PublicKey: o.PublicKey, Reverify: o.Reverify, MetadataOnly: o.MetadataOnly})
}

func openAt(t *testing.T, path, cacheDir string) *bundle.Package {
	t.Helper()
	p, err := open(t.Context(), path, options{CacheDir: cacheDir})
	must(t, err)
	t.Cleanup(func() { must(t, p.Close()) })
	return p
}

func filesFor(t *testing.T, p *bundle.Package, target bundle.Target) []bundle.File {
	t.Helper()
	selection, err := p.Select(target)
	must(t, err)
	return selection.Files
}

func contentOf(t *testing.T, p *bundle.Package, f bundle.File) []byte {
	t.Helper()
	r, err := p.Content(t.Context(), f)
	must(t, err)
	data, err := io.ReadAll(r)
	must(t, err)
	must(t, r.Close())
	return data
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}
