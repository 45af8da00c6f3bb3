package bundle_test

import (
	"bytes"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/build"
	"terraform-provider-cargoship/internal/bundle/internal/tarfile"
)

func TestAPlanFetchesOnlyWhatDescribesAnArtifact(t *testing.T) {
	overrides, _ := dockerHub(t)
	dir := sourceDir(t, "imageConfig: {images: ['app:1']}")
	path, err := build.Create(t.Context(), build.Options{Dir: dir, Output: dir, RegistryOverrides: overrides})
	must(t, err)
	archive, err := os.ReadFile(path)
	must(t, err)
	var members []member
	describing := 0
	must(t, tarfile.Walk(t.Context(), bytes.NewReader(archive), func(name string, _ int64, content io.Reader) error {
		body, err := io.ReadAll(content)
		members = append(members, member{name: name, body: string(body)})
		if name == bundle.DefinitionName || name == bundle.ChecksumsName || name != bundle.LayoutMarkerPath && strings.HasPrefix(string(body), "{") {
			describing++
		}
		return err
	}))

	s := newRegistrySource(t)
	from, whole := s.push(t, "1", artifactOf(t, members)), openAt(t, path, t.TempDir())
	plan := options{CacheDir: s.opts.CacheDir, MetadataOnly: true}
	for _, want := range []int{describing, 0} {
		s.blobs.Store(0)
		p, err := open(t.Context(), from, plan)
		must(t, err)
		if got := int(s.blobs.Load()); got != want || describing > len(members)-4 {
			t.Errorf("fetched %d of %d files, want %d", got, len(members), want)
		}
		if p.Digest != whole.Digest || !reflect.DeepEqual(filesFor(t, p, amd64Controller), filesFor(t, whole, amd64Controller)) {
			t.Errorf("the outline differs from the package: %+v", filesFor(t, p, amd64Controller))
		}
	}

	p, err := open(t.Context(), from, s.opts)
	must(t, err)
	defer p.Close()
	if image := filesFor(t, p, amd64Controller)[0]; !bytes.Equal(contentOf(t, p, image), contentOf(t, whole, image)) {
		t.Error("an apply after a plan does not get the content")
	}
}

func TestAPlanNoticesAnAlteredArtifactWithoutFetchingIt(t *testing.T) {
	s := newRegistrySource(t)
	s.opts.MetadataOnly = true
	altered := namedMembers("edge")
	altered[slices.IndexFunc(altered, func(m member) bool { return m.name == "os/0/kubeadm" })].body = "hostile-thing"
	for want, members := range map[string][]member{
		"os/0/kubeadm has SHA-256": altered,
		"not listed":               append(namedMembers("edge"), member{name: "extra", body: "x"}),
		"twice":                    append(namedMembers("edge"), member{name: "distro.yaml", body: "x"}),
	} {
		_, err := open(t.Context(), s.push(t, "1", artifactOf(t, members)), s.opts)
		wantError(t, err, want)
	}
}
