package bundle_test

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/build"
	"terraform-provider-cargoship/internal/bundle/internal/tarfile"
	"terraform-provider-cargoship/internal/digest"
)

// dockerHub stands in for docker.io on loopback. It has app:1 for two
// architectures and single:1 for amd64, and returns each one's image ID.
func dockerHub(t *testing.T) (overrides map[string]string, ids map[string]v1.Hash) {
	t.Helper()
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	host := server.Listener.Addr().String()
	tag := func(repository string) name.Tag {
		parsed, err := name.NewTag(host + "/library/" + repository + ":1")
		must(t, err)
		return parsed
	}
	ids = map[string]v1.Hash{}
	index := v1.ImageIndex(empty.Index)
	for _, arch := range []string{"arm64", "amd64"} {
		image, err := random.Image(3000, 2)
		must(t, err)
		config, err := image.ConfigFile()
		must(t, err)
		config.OS, config.Architecture = "linux", arch
		image, err = mutate.ConfigFile(image, config)
		must(t, err)
		ids[arch], err = image.ConfigName()
		must(t, err)
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: config.Platform()}})
		must(t, remote.Write(tag("single"), image))
	}
	must(t, remote.WriteIndex(tag("app"), index))
	return map[string]string{"docker.io": host}, ids
}

func TestEachArchitectureGetsADockerArchiveOfItsImage(t *testing.T) {
	overrides, ids := dockerHub(t)
	for compression, extension := range map[string]string{"none": ".tar", "gz": ".tar.gz", "zstd": ".tar.zst"} {
		dir, cacheDir := sourceDir(t, "imageConfig: {images: ['app:1'], path: /images, compression: "+compression+"}"), t.TempDir()
		text, err := os.ReadFile(filepath.Join(dir, "distro.yaml"))
		must(t, err)
		save(t, dir, "distro.yaml", bytes.Replace(text, []byte("upstream"), []byte("k3s"), 1))
		path, err := build.Create(t.Context(), build.Options{Dir: dir, Output: dir, RegistryOverrides: overrides})
		must(t, err)
		p, cached := openAt(t, path, cacheDir), openAt(t, path, cacheDir)

		for arch, id := range ids {
			target := bundle.Target{Arch: arch, Role: "worker"}
			f := filesFor(t, p, target)[0]
			data := contentOf(t, p, f)
			if size := int64(len(data)); f.Target != "/images/app_1"+extension || size > f.Size || (size == f.Size) != (compression == "none") {
				t.Errorf("%d bytes for %+v", size, f)
			}
			if filesFor(t, cached, target)[0] != f || !bytes.Equal(data, contentOf(t, cached, f)) {
				t.Errorf("%s differs on the second Open", f.Target)
			}
			tag, err := name.NewTag("docker.io/library/app:1")
			must(t, err)
			image, err := tarball.Image(func() (io.ReadCloser, error) { return tarfile.Decompress(bytes.NewReader(data)) }, &tag)
			must(t, err)
			must(t, validate.Image(image))
			if got, err := image.ConfigName(); err != nil || got != id {
				t.Errorf("%s: got image %s, want %s (%v)", arch, got, id, err)
			}
		}
	}
}

func TestAnImageThatCannotServeEveryArchitectureFailsTheBuild(t *testing.T) {
	overrides, _ := dockerHub(t)
	for image, want := range map[string]string{"single:1": "it is for linux/amd64, and the package needs linux/arm64", "absent:1": "pulling image absent:1"} {
		dir := sourceDir(t, "imageConfig: {images: ['"+image+"']}")
		_, err := build.Create(t.Context(), build.Options{Dir: dir, Output: dir, RegistryOverrides: overrides})
		wantError(t, err, want)
	}
}

func TestKubeadmHostsGetArchivesThatCtrCanRead(t *testing.T) {
	overrides, _ := dockerHub(t)
	dir := sourceDir(t, "imageConfig: {images: ['app:1'], compression: zstd}")
	path, err := build.Create(t.Context(), build.Options{Dir: dir, Output: dir, RegistryOverrides: overrides})
	must(t, err)
	p := openAt(t, path, t.TempDir())
	f := filesFor(t, p, amd64Controller)[0]
	if !strings.HasSuffix(f.Target, ".tar") || !bytes.HasPrefix(contentOf(t, p, f), []byte("oci-layout")) {
		t.Errorf("%s is not a plain archive", f.Target)
	}
}

func TestALayoutWithoutPlatformsIsReadByItsConfig(t *testing.T) {
	part := func(body string) (member, string) {
		sum := digest.Sum(body)
		return member{name: bundle.LayoutBlobDir + sum, body: body}, fmt.Sprintf(`"digest":"sha256:%s","size":%d`, sum, len(body))
	}
	for _, c := range []struct{ arch, layer, want string }{
		{"amd64", "layer", ""},
		{"arm64", "layer", "image app:1 for amd64: it is missing"},
		{"amd64", "other", "does not have the digest"},
	} {
		layer, layerRef := part("layer")
		layer.body = c.layer
		config, configRef := part(`{"os":"linux","architecture":"` + c.arch + `"}`)
		manifest, manifestRef := part(`{"config":{` + configRef + `},"layers":[{` + layerRef + `}]}`)
		index := member{name: bundle.LayoutIndexPath, body: `{"manifests":[{` + manifestRef + `,"annotations":{"` + bundle.RefNameAnnotation + `":"docker.io/library/app:1"}}]}`}
		members := sealed(plainDefinition+"    imageConfig: {images: ['app:1']}\n", append(plainMembers("")[:2], layer, config, manifest, index)...)

		p, err := open(t.Context(), save(t, t.TempDir(), "p.tar", tarOf(t, members)), options{CacheDir: t.TempDir()})
		if c.want != "" {
			wantError(t, err, c.want)
			continue
		}
		must(t, err)
		if f := filesFor(t, p, amd64Controller)[2]; f.Target != "/etc/kubernetes/images/app_1.tar" || !bytes.Contains(contentOf(t, p, f), []byte(`"docker.io/library/app:1"`)) {
			t.Errorf("got %+v", f)
		}
	}
}

func TestImagesAreNamedAsTheRuntimeLooksThemUp(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	for reference, want := range map[string]string{
		"busybox":                  "docker.io/library/busybox:latest",
		"localhost:5000/app":       "localhost:5000/app:latest",
		"example.com/app" + digest: "example.com/app" + digest,
		"org/app:1" + digest:       "docker.io/org/app:1 docker.io/org/app" + digest,
	} {
		parsed, err := bundle.ParseImageName(reference)
		must(t, err)
		if got := strings.Join(parsed.Lookups(), " "); got != want {
			t.Errorf("%s: got %s", reference, got)
		}
	}
}
