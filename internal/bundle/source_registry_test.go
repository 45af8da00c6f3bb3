package bundle_test

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"

	"terraform-provider-cargoship/internal/digest"
)

type registrySource struct {
	*httptest.Server
	repository    string
	opts          options
	status, blobs atomic.Int32
	corrupt       atomic.Bool
}

func newRegistrySource(t *testing.T) *registrySource {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	s := &registrySource{opts: options{CacheDir: t.TempDir()}}
	handler := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/blobs/") {
			s.blobs.Add(1)
		}
		switch status := s.status.Load(); {
		case status != 0 && r.URL.Path != "/v2/":
			w.WriteHeader(int(status))
		case s.corrupt.Load() && strings.HasSuffix(r.URL.Path, digest.Sum("welcome")):
			_, _ = io.WriteString(w, "WELCOME")
		default:
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(s.Close)
	s.repository = s.Listener.Addr().String() + "/distros/edge"
	return s
}

func (s *registrySource) push(t *testing.T, tag string, artifact remote.Taggable) string {
	t.Helper()
	reference, err := name.ParseReference(s.repository + ":" + tag)
	must(t, err)
	must(t, remote.Push(reference, artifact))
	return "oci://" + reference.Name()
}

func artifactOf(t *testing.T, members []member) v1.Image {
	t.Helper()
	image := empty.Image
	for _, m := range members {
		var err error
		image, err = mutate.Append(image, mutate.Addendum{
			Layer:       static.NewLayer([]byte(m.body), "application/vnd.cargoship.layer.v1.blob"),
			Annotations: map[string]string{"org.opencontainers.image.title": m.name},
		})
		must(t, err)
	}
	return image
}

func artifactIndex(amd64, arm64 v1.Image) v1.ImageIndex {
	return mutate.AppendManifests(empty.Index,
		mutate.IndexAddendum{Add: amd64, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "multi", Architecture: "amd64"}}},
		mutate.IndexAddendum{Add: arm64, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "multi", Architecture: "arm64"}}})
}

func TestATagIsFollowedAndOutlastsAnOutageButNotARefusal(t *testing.T) {
	s := newRegistrySource(t)
	twins := artifactOf(t, sealed(plainDefinition, member{name: "files/0/motd", body: "welcome"}, member{name: "os/0/kubeadm", body: "welcome"}))
	index := artifactIndex(twins, twins)
	from := s.push(t, "1", index)
	wantPackage(t, from, s.opts, "edge", false)
	s.blobs.Store(0)
	wantPackage(t, from, s.opts, "edge", false)
	wantPackage(t, s.push(t, "other", twins), s.opts, "edge", false)
	if n := s.blobs.Load(); n != 0 {
		t.Errorf("%d blobs of a cached package were fetched", n)
	}
	s.push(t, "1", artifactOf(t, namedMembers("moved")))
	wantPackage(t, from, s.opts, "moved", false)

	for status, want := range map[int32]string{401: "docker login", 403: "docker login", 404: "no such package"} {
		s.status.Store(status)
		_, err := open(t.Context(), from, s.opts)
		wantError(t, err, want)
	}
	s.status.Store(503)
	wantPackage(t, from, s.opts, "moved", true)
	s.Close()
	wantPackage(t, from, s.opts, "moved", true)
	digest, err := index.Digest()
	must(t, err)
	wantPackage(t, "oci://"+s.repository+"@"+digest.String(), s.opts, "edge", false)
}

func TestPackagesThatShareATagAreChosenByName(t *testing.T) {
	s := newRegistrySource(t)
	from := s.push(t, "1", artifactIndex(artifactOf(t, namedMembers("intel")), artifactOf(t, namedMembers("arm"))))
	for _, query := range []string{"", "?arch=riscv64"} {
		_, err := open(t.Context(), from+query, s.opts)
		wantError(t, err, "amd64, arm64")
	}
	wantPackage(t, from+"?arch=arm64", s.opts, "arm", false)
	wantPackage(t, from+"?arch=amd64", s.opts, "intel", false)
}

func TestAnUnsoundArtifactIsRefused(t *testing.T) {
	s := newRegistrySource(t)
	for title, want := range map[string]string{"../outside": "escapes", "/etc/motd": "escapes", "": "escapes", "distro.yaml": "twice", "extra": "not listed"} {
		_, err := open(t.Context(), s.push(t, "1", artifactOf(t, append(namedMembers("edge"), member{name: title, body: "x"}))), s.opts)
		wantError(t, err, want)
	}
	_, err := open(t.Context(), s.push(t, "1", artifactOf(t, []member{{name: "chart", body: "x"}})), s.opts)
	wantError(t, err, "not a package")
	_, err = open(t.Context(), "oci://"+s.repository+":1.35.3+k3s1", s.opts)
	wantError(t, err, "a tag has -")
	s.corrupt.Store(true)
	_, err = open(t.Context(), s.push(t, "1", artifactOf(t, namedMembers("edge"))), s.opts)
	wantError(t, err, "checksum")
}
