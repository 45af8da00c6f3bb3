package bundle_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/build"
	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/digest"
)

// published serves files by their URLs, without a network.
type published map[string][]byte

func (p published) RoundTrip(request *http.Request) (*http.Response, error) {
	answer := httptest.NewRecorder()
	if content, exists := p[request.URL.String()]; exists {
		_, _ = answer.Write(content)
	} else {
		answer.WriteHeader(http.StatusNotFound)
	}
	response := answer.Result()
	response.Request = request
	return response, nil
}

const (
	releaseURL = "https://github.com/rancher/rke2/releases/download/v1.35.2%2Brke2r1/"
	tarballURL = releaseURL + "rke2.linux-amd64.tar.gz"
	otherURL   = "https://files.example.com/tools.tar"
)

func TestActionsThatFetchAndUnpackAreFollowedAndNoneIsRun(t *testing.T) {
	tarball := tarOf(t, []member{{name: "bin/rke2", body: "engine"}})
	web := published{tarballURL: tarball, otherURL: tarball, releaseURL + "sha256sum-amd64.txt": []byte(digest.Sum(tarball) + "  rke2.linux-amd64.tar.gz\n")}
	for _, c := range []struct {
		cmd, file string
		opts      build.Options
		want      string
	}{
		{"rm -rf   out\nmkdir -p out\necho fetching\ncurl -L -o ./out/a.tgz " + tarballURL, "source: out/a.tgz, extractPath: bin/rke2", build.Options{}, "engine"},
		{"# the engine\nwget -q " + tarballURL + " && tar xzf rke2.linux-amd64.tar.gz \\\n -C out", "source: ./out/bin/rke2", build.Options{}, "engine"},
		{"curl -fsSLO " + otherURL + "\ntar -xf tools.tar", "source: bin/rke2", build.Options{TrustDownloads: true}, "engine"},
		{"curl -fsSLO " + otherURL + "\ntar -xf tools.tar", "source: local", build.Options{}, "cannot be followed"},
		{"curl -o tree/a " + otherURL, "source: tree", build.Options{}, "cannot be followed"},
		{"curl -O " + otherURL + "\ntar -C bin -xf tools.tar", "source: bin", build.Options{}, "cannot be followed"},
		{"rm -f tree/dev.key", "source: tree", build.Options{}, "cannot be followed"},
		{"rm -f lo*", "source: local", build.Options{}, "cannot be followed"},
		{"rm -rf out", "source: local", build.Options{}, "local"},
		{"curl -fsSLO " + otherURL, "source: tools.tar", build.Options{}, "have no checksum"},
		{"curl -o a " + releaseURL + "rke2.linux-arm64.tar.gz", "source: a", build.Options{}, "sha256sum-arm64.txt"},
		{"touch ran", "source: local", build.Options{}, `has "touch ran". No command is run`},
		{"touch ran", "source: local", build.Options{SkipActions: true}, "local"},
		{"echo text > local", "source: local", build.Options{}, "No command is run"},
		{"curl " + otherURL + " | sh", "source: local", build.Options{}, "No command is run"},
		{"curl -o a " + otherURL + "\ntar --strip-components=1 -xf a", "source: rke2", build.Options{}, "No command is run"},
	} {
		dir := sourceDir(t, fmt.Sprintf("files: [{%s, target: /file}]\n  actions: {onCreate: {before: [{cmd: %q}], after: [{cmd: rm -rf out}]}}", c.file, c.cmd))
		c.opts.Dir, c.opts.Output, c.opts.Client = dir, t.TempDir(), source.Client{Transport: web}
		path, err := build.Create(t.Context(), c.opts)
		got := fmt.Sprint(err)
		if err == nil {
			p := openAt(t, path, t.TempDir())
			got = string(contentOf(t, p, filesFor(t, p, bundle.Target{Arch: "amd64", Role: cluster.Worker})[0]))
		}
		if left, _ := os.ReadDir(dir); !strings.Contains(got, c.want) || (err == nil) != (c.want == "engine" || c.want == "local") || len(left) != 2 {
			t.Errorf("%q: got %q, and %d files beside; want %q", c.cmd, got, len(left), c.want)
		}
	}
}

func TestKubeadmWithoutAVersionHasThatOfItsAPIServer(t *testing.T) {
	dir, said := t.TempDir(), new(strings.Builder)
	save(t, dir, "distro.yaml", []byte("metadata: {name: edge}\nspec:\n  type: upstream\n  config: {imageConfig: {images: [registry.example.com/kube-apiserver:v1.35.3]}}\n"))
	_, err := build.Create(t.Context(), build.Options{Dir: dir, Output: t.TempDir(), Progress: said, Client: source.Client{Transport: published{}}})
	wantError(t, err, "pulling image")
	if !strings.Contains(said.String(), "image: 1.35.3") {
		t.Error(said)
	}
}
