//go:build lab

package acceptance

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/bcrypt"
)

const (
	pullUser     = "puller"
	pullPassword = "pull-password-4f1c"
)

const packageSourceConfig = `terraform {
  required_providers {
    cargoship = { source = "terraform.local/cargoship/cargoship" }
  }
}

data "cargoship_package" "edge" {
  source     = %q
  public_key = %q
}

output "package" {
  value = data.cargoship_package.edge
}
`

const publishedDefinition = `apiVersion: colonel-byte.dev/v1alpha1
kind: Distro
metadata: {name: edge, version: 1.35.3-k3s1, aggregateChecksum: "%x"}
build: {architecture: amd64, signed: true}
spec:
  type: k3s
  version: 1.35.3-k3s1
  values: {files: [values/0-values.yaml]}
  config:
    os:
      files: [{source: k3s, target: /usr/local/bin/k3s, selector: {package: binary}}]
`

func TestAPackageIsReadFromARealRegistryAndThenFromTheCache(t *testing.T) {
	s := &site{ctx: testContext(t), dir: t.TempDir()}
	address, stopRegistry := s.startPackageRegistry(t)
	key, publicKey := cosignKeyPair(t)
	source, digest := publishSignedPackage(t, address, key)
	w := s.registryWorkspace(t, address)
	configure := func(source, publicKey, password string) {
		writeFile(t, filepath.Join(w.dir, "main.tf"), fmt.Sprintf(packageSourceConfig, source, publicKey), 0o644)
		writeFile(t, s.path("bin", "docker-credential-acceptance"),
			fmt.Sprintf("#!/bin/sh\ncat >/dev/null\necho '{\"Username\": %q, \"Secret\": %q}'\n", pullUser, password), 0o755)
	}
	read := func() result {
		r := w.run("apply", "-auto-approve").mustSucceed(t)
		var got struct {
			Name, Distro, Digest string
			Architectures        []string
			Version              string `json:"engine_version"`
			Values               string `json:"default_values"`
		}
		must(t, json.Unmarshal([]byte(w.run("output", "-json", "package").mustSucceed(t).stdout), &got))
		equal(t, "the package", fmt.Sprint(got), "{edge k3s "+digest+" [amd64] v1.35.3+k3s1 ---\nreplicas: 2\n}")
		equal(t, "the password shows", strings.Contains(r.String()+readFile(t, w.statePath()), pullPassword), false)
		must(t, os.Remove(w.statePath()))
		return r
	}

	configure(source, publicKey, "wrong")
	w.run("init").mustSucceed(t)
	w.run("plan").mustRefuse(t, "refused access", "docker login")

	configure(source, publicKey, pullPassword)
	equal(t, "a warning with the registry up", strings.Contains(read().stdout, "Warning"), false)

	// A cached copy excuses neither a wrong password nor a wrong tag.
	configure(source, publicKey, "wrong")
	w.run("plan").mustRefuse(t, "refused access")
	configure(source+"0", publicKey, pullPassword)
	w.run("plan").mustRefuse(t, "no such package")

	stopRegistry()
	w.run("plan").mustRefuse(t, "the cache has no copy")
	configure(source, publicKey, pullPassword)
	read().mustWarn(t, "taken from the cache", "could not be reached")

	_, otherKey := cosignKeyPair(t)
	configure(source, otherKey, pullPassword)
	w.run("plan").mustRefuse(t, "signature does not match")
}

// registryWorkspace has an empty cache, and a Docker configuration that names a credential helper.
func (s *site) registryWorkspace(t *testing.T, registry string) *workspace {
	t.Helper()
	plugin := s.path("mirror/terraform.local/cargoship/cargoship/0.1.0", runtime.GOOS+"_"+runtime.GOARCH)
	must(t, os.MkdirAll(plugin, 0o755))
	must(t, os.Symlink(providerBinary, filepath.Join(plugin, filepath.Base(providerBinary))))
	writeFile(t, s.path("cli.tfrc"), fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", s.path("mirror")), 0o644)
	writeFile(t, s.path(".docker", "config.json"), fmt.Sprintf(`{"credHelpers": {%q: "acceptance"}}`, registry), 0o600)
	script := fmt.Sprintf("#!/bin/sh\nunset DOCKER_CONFIG XDG_CACHE_HOME\nHOME=%q TF_CLI_CONFIG_FILE=%q PATH=%q:$PATH exec %q \"$@\"\n",
		s.dir, s.path("cli.tfrc"), s.path("bin"), s.tool(t, "tofu"))
	return &workspace{site: s, dir: s.path("workspace"), cli: writeFile(t, s.path("tofu"), script, 0o755)}
}

// packageRegistryBinary unpacks Debian's registry into the cache. Installing it would start a service.
func (s *site) packageRegistryBinary(t *testing.T) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	must(t, err)
	binary := filepath.Join(cache, "cargoship-acceptance-v1", "docker-registry")
	if _, err := os.Stat(binary); err == nil {
		return binary
	}
	must(t, os.MkdirAll(filepath.Dir(binary), 0o755))
	dir, err := os.MkdirTemp(filepath.Dir(binary), "unpack-")
	must(t, err)
	defer func() { must(t, os.RemoveAll(dir)) }()
	s.runHere(t, "sh", "-ec", `cd "$1"; apt-get download docker-registry; dpkg-deb -x docker-registry_*.deb .`, "sh", dir)
	must(t, os.Rename(filepath.Join(dir, "usr/bin/docker-registry"), binary))
	return binary
}

func (s *site) startPackageRegistry(t *testing.T) (address string, stop func()) {
	t.Helper()
	binary := s.packageRegistryBinary(t)
	hash, err := bcrypt.GenerateFromPassword([]byte(pullPassword), bcrypt.MinCost)
	must(t, err)
	htpasswd := writeFile(t, s.path("htpasswd"), pullUser+":"+string(hash)+"\n", 0o600)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address = free.Addr().String()
	must(t, free.Close())
	config := fmt.Sprintf("version: 0.1\nlog: {level: warn}\nstorage: {filesystem: {rootdirectory: %q}}\nhttp: {addr: %q}\nauth: {htpasswd: {realm: acceptance, path: %q}}\n",
		s.path("registry"), address, htpasswd)

	var log strings.Builder
	server := exec.CommandContext(s.ctx, binary, "serve", writeFile(t, s.path("registry.yaml"), config, 0o644))
	server.Stderr = &log
	must(t, server.Start())
	stop = sync.OnceFunc(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	t.Cleanup(func() {
		if stop(); t.Failed() {
			t.Logf("the registry's log:\n%s", &log)
		}
	})
	s.eventually(t, func() error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
	return address, stop
}

func cosignKeyPair(t *testing.T) (*ecdsa.PrivateKey, string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	der, err := x509.MarshalPKIXPublicKey(key.Public())
	must(t, err)
	return key, string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))
}

// publishSignedPackage lays the artifact out from the format, without the builder.
func publishSignedPackage(t *testing.T, registry string, key *ecdsa.PrivateKey) (source, digest string) {
	t.Helper()
	files := map[string]string{"os/0/k3s": payload, "values/0-values.yaml": "replicas: 2\n"}
	var checksums strings.Builder
	for path, content := range files {
		fmt.Fprintf(&checksums, "%x %s\n", sha256.Sum256([]byte(content)), path)
	}
	files["checksums.txt"] = checksums.String()
	files["distro.yaml"] = fmt.Sprintf(publishedDefinition, sha256.Sum256([]byte(checksums.String())))
	hash := sha256.Sum256([]byte(files["distro.yaml"]))
	signature, err := ecdsa.SignASN1(rand.Reader, key, hash[:])
	must(t, err)
	files["distro.bundle.sig"] = fmt.Sprintf(`{"messageSignature": {"signature": %q}}`, base64.StdEncoding.EncodeToString(signature))

	artifact := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), "application/vnd.cargoship.config.v1+json")
	for path, content := range files {
		artifact, err = mutate.Append(artifact, mutate.Addendum{
			Layer:       static.NewLayer([]byte(content), "application/vnd.cargoship.layer.v1.blob"),
			Annotations: map[string]string{"org.opencontainers.image.title": path},
		})
		must(t, err)
	}
	index := mutate.AppendManifests(empty.Index,
		mutate.IndexAddendum{Add: artifact, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "multi", Architecture: "amd64"}}})
	tag, err := name.NewTag(registry + "/distros/edge:1.35.3-k3s1")
	must(t, err)
	must(t, remote.WriteIndex(tag, index, remote.WithAuth(&authn.Basic{Username: pullUser, Password: pullPassword})))
	return "oci://" + tag.Name(), fmt.Sprintf("sha256:%x", hash)
}
