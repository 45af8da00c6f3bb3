package scaffold

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/build"
	"terraform-provider-cargoship/internal/bundle/source"
)

// mirror sends every request to one loopback server, with the original in Host.
type mirror struct{ address string }

func (m mirror) RoundTrip(request *http.Request) (*http.Response, error) {
	local := request.Clone(request.Context())
	local.Host, local.URL.Scheme, local.URL.Host = request.URL.Host, "http", m.address
	response, err := http.DefaultTransport.RoundTrip(local)
	if err == nil {
		response.Request = request
	}
	return response, err
}

var tarballs = map[string]string{
	"rke2.linux-": "bin/rke2 bin/rke2-killall.sh bin/rke2-uninstall.sh share/rke2/rke2-cis-sysctl.conf " +
		"lib/systemd/system/rke2-server.service lib/systemd/system/rke2-server.env lib/systemd/system/rke2-agent.service lib/systemd/system/rke2-agent.env",
	"containerd-":  "bin/containerd bin/containerd-shim-runc-v2 bin/ctr",
	"cni-plugins-": "./bridge ./host-local ./loopback ./portmap",
	"crictl-":      "crictl",
}

// released is a file whose content, or that of its members, is the URL it came from.
func released(url string) []byte {
	for prefix, members := range tarballs {
		if strings.HasPrefix(path.Base(url), prefix) {
			var b bytes.Buffer
			archive := tar.NewWriter(&b)
			for member := range strings.FieldsSeq(members) {
				_ = archive.WriteHeader(&tar.Header{Name: member, Size: int64(len(url))})
				_, _ = io.WriteString(archive, url)
			}
			_ = archive.Close()
			return b.Bytes()
		}
	}
	return []byte(url)
}

// published is a checksum file, if a project has one at url, in that project's form.
func published(url string) (list string, ok bool) {
	dir, file := path.Split(url)
	lines := func(names ...string) string {
		var b strings.Builder
		for _, name := range names {
			fmt.Fprintf(&b, "%x  %s\n", sha256.Sum256(released(dir+name)), name)
		}
		return b.String()
	}
	arch := strings.TrimSuffix(strings.TrimPrefix(file, "sha256sum-"), ".txt")
	switch stem := strings.TrimSuffix(file, path.Ext(file)); {
	case arch != file && strings.Contains(dir, "/k3s/"):
		return lines("k3s-airgap-images-"+arch+".tar", "k3s-airgap-images-"+arch+".tar.zst", strings.TrimSuffix("k3s-"+arch, "-amd64")), true
	case arch != file && strings.Contains(dir, "/rke2/"):
		return lines("rke2-images.linux-"+arch+".tar.zst", "rke2.linux-"+arch, "rke2.linux-"+arch+".tar.gz"), true
	case file == "runc.sha256sum":
		return "-----BEGIN PGP SIGNED MESSAGE-----\n\n" + lines("runc.amd64", "runc.arm64"), true
	case strings.HasPrefix(file, "containerd-"):
		return lines(stem), path.Ext(file) == ".sha256sum"
	case strings.HasPrefix(file, "cni-plugins-"):
		return lines(stem), path.Ext(file) == ".sha256"
	default:
		return lines(stem)[:64], path.Ext(file) == ".sha256"
	}
}

// newMirror serves the images, the released files and their checksums.
func newMirror(t *testing.T, images []string) mirror {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	mux := http.NewServeMux()
	mux.Handle("/v2/", registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		url := r.Host + r.URL.EscapedPath()
		if list, ok := published(url); ok {
			_, _ = io.WriteString(w, list)
		} else {
			_, _ = w.Write(released(url))
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	m := mirror{server.Listener.Addr().String()}

	var index v1.ImageIndex = empty.Index
	for _, arch := range []string{"amd64", "arm64"} {
		image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: arch})
		must(t, err)
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}}})
	}
	for _, image := range images {
		reference, err := name.ParseReference(image)
		must(t, err)
		must(t, remote.WriteIndex(reference, index, remote.WithTransport(m)))
	}
	return m
}

func TestWhatInitWritesBuildsWithoutAWarning(t *testing.T) {
	for _, c := range []struct {
		distro, version, file string
		images                []string
		// arm64Worker maps a target to a part of its content.
		arm64Worker map[string]string
	}{
		{"k3s", "v1.35.3+k3s1", "cargoship-k3s-multi-1.35.3-k3s1.tar.zst", nil, map[string]string{
			"/usr/local/bin/k3s":                                                "github.com/k3s-io/k3s/releases/download/v1.35.3%2Bk3s1/k3s-arm64",
			"/etc/systemd/system/k3s-agent.service":                             "ExecStart=/usr/local/bin/k3s agent",
			"/var/lib/rancher/k3s/agent/images/k3s-airgap-images-arm64.tar.zst": "%2Bk3s1/k3s-airgap-images-arm64.tar.zst",
		}},
		{"RKE2", "1.35.4-rke2r2", "cargoship-rke2-multi-1.35.4-rke2r2.tar.zst", nil, map[string]string{
			"/usr/local/bin/rke2":                                                "github.com/rancher/rke2/releases/download/v1.35.4%2Brke2r2/rke2.linux-arm64.tar.gz",
			"/usr/local/lib/systemd/system/rke2-agent.service":                   "rke2.linux-arm64",
			"/var/lib/rancher/rke2/agent/images/rke2-images.linux-arm64.tar.zst": "%2Brke2r2/rke2-images.linux-arm64.tar.zst",
		}},
		{"kubeadm", "1.35.4", "cargoship-upstream-multi-1.35.4.tar.zst", []string{
			"registry.k8s.io/kube-apiserver:v1.35.4", "registry.k8s.io/kube-controller-manager:v1.35.4",
			"registry.k8s.io/kube-scheduler:v1.35.4", "registry.k8s.io/kube-proxy:v1.35.4",
			"registry.k8s.io/etcd:3.6.6-0", "registry.k8s.io/coredns/coredns:v1.13.1", "registry.k8s.io/pause:3.10.1",
			"ghcr.io/flannel-io/flannel:v0.27.4", "ghcr.io/flannel-io/flannel-cni-plugin:v1.8.0-flannel1",
		}, map[string]string{
			"/usr/local/bin/kubelet":              "dl.k8s.io/release/v1.35.4/bin/linux/arm64/kubelet",
			"/usr/local/bin/runc":                 "runc.arm64",
			"/opt/cni/bin/bridge":                 "cni-plugins-linux-arm64",
			"/etc/systemd/system/kubelet.service": "ExecStart=/usr/local/bin/kubelet",
		}},
	} {
		t.Run(c.distro, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "new")
			_, err := Init(Options{Distro: c.distro, Version: c.version, Architectures: []string{"arm64", "amd64"}, Dir: dir})
			must(t, err)
			var progress strings.Builder
			built, err := build.Create(t.Context(), build.Options{Dir: dir, Output: dir, Progress: &progress, Client: source.Client{Transport: newMirror(t, c.images)}})
			must(t, err)
			p, err := source.Client{}.Open(t.Context(), built, source.Options{CacheDir: dir})
			must(t, err)
			defer p.Close()
			if filepath.Base(built) != c.file || !slices.Equal(p.Images, c.images) || strings.Contains(progress.String(), "warning") {
				t.Errorf("built %s with %v:\n%s", built, p.Images, &progress)
			}
			selection, err := p.Select(bundle.Target{Arch: "arm64", Role: "worker", Family: bundle.FamilyDebian})
			must(t, err)
			got := map[string]string{}
			for _, f := range selection.Files {
				r, err := p.Content(t.Context(), f)
				must(t, err)
				content, err := io.ReadAll(r)
				must(t, err)
				must(t, r.Close())
				got[f.Target] = string(content)
				if strings.Contains(f.Target, "-server.") || strings.Contains(got[f.Target], "amd64") {
					t.Errorf("an arm64 worker gets %s", f.Target)
				}
			}
			for target, want := range c.arm64Worker {
				if !strings.Contains(got[target], want) {
					t.Errorf("%s holds %q, want %q", target, got[target], want)
				}
			}
		})
	}
}

func TestAnExistingFileStopsEveryWrite(t *testing.T) {
	dir := t.TempDir()
	mine := filepath.Join(dir, "k3s-server.service")
	must(t, os.WriteFile(mine, []byte("mine"), 0o644))
	_, err := Init(Options{Distro: "k3s", Version: "1.35.3-k3s1", Dir: dir})
	entries, _ := os.ReadDir(dir)
	content, _ := os.ReadFile(mine)
	if err == nil || !strings.Contains(err.Error(), mine+" already exists") || len(entries) != 1 || string(content) != "mine" {
		t.Errorf("got %v, leaving %v and %q", err, entries, content)
	}
}

func TestWhatIsNoReleaseIsRefused(t *testing.T) {
	for args, want := range map[string]string{
		"k0s 1.35.3 amd64":           "use k3s, rke2, or upstream",
		"k3s 1.35.3 amd64":           "v1.35.3+k3s1",
		"rke2 1.35.3-k3s1 amd64":     "v1.35.3+rke2r1",
		"kubernetes latest amd64":    "like v1.35.3",
		"upstream 1.99.0 amd64":      "kubeadm config images list",
		"k3s v1.31.4+k3s1 amd64":     "v1.31.5 and later up to v1.36",
		"k3s v1.32.0+k3s1 amd64":     "is not supported",
		"rke2 v1.37.0+rke2r1 amd64":  "is not supported",
		"k3s v1.35.3+k3s1 x86_64":    "amd64 or arm64",
		"upstream 1.35.3-k3s1 amd64": "like v1.35.3",
	} {
		words, dir := strings.Fields(args), filepath.Join(t.TempDir(), "new")
		_, err := Init(Options{Distro: words[0], Version: words[1], Architectures: words[2:], Dir: dir})
		if _, absent := os.Stat(dir); err == nil || !strings.Contains(err.Error(), want) || absent == nil {
			t.Errorf("%s: got %v, want %q and no directory", args, err, want)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRKE2KeepsTheImagesOfItsIngress(t *testing.T) {
	for version, want := range map[string]int{"v1.35.4+rke2r1": 0, "v1.36.1+rke2r1": 2} {
		written, err := Init(Options{Distro: "rke2", Version: version, Dir: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		text, err := os.ReadFile(written[0])
		if got := strings.Count(string(text), "/rke2-images-ingress-nginx.linux-amd64.tar.zst"); err != nil || got != want {
			t.Errorf("%s names the archive %d times (%v), want %d", version, got, err, want)
		}
	}
}
