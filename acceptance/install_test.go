//go:build lab

package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

// installation puts the provider where a user with that home directory finds it.
type installation func(s *site, t *testing.T, home string)

const stamped = "0.7.3"

// makeInClone runs make in a clone of its own.
func (s *site) makeInClone(t *testing.T, home string, args ...string) {
	checkout, err := filepath.Abs("..")
	must(t, err)
	clone := t.TempDir()
	s.runHere(t, "git", "clone", "--quiet", "file://"+checkout, clone)
	// Go keeps its caches, so that nothing is downloaded.
	caches := strings.Fields(s.command(t, s.dir, nil, "go", "env", "GOCACHE", "GOMODCACHE", "GOENV"))
	env := append(os.Environ(), "HOME="+home, "GNUPGHOME="+s.path("gpg"), "GOCACHE="+caches[0], "GOMODCACHE="+caches[1], "GOENV="+caches[2])
	s.command(t, clone, env, append([]string{"make", "VERSION=" + stamped}, args...)...)
	must(t, os.RemoveAll(clone))
}

func fromClone(s *site, t *testing.T, home string) { s.makeInClone(t, home, "install") }

func (s *site) released(suffix string) string {
	return s.path("dist", providerSource, "terraform-provider-cargoship_"+stamped+"_"+suffix)
}

// fromDist builds for this machine alone, and in a soak for every platform.
func fromDist(s *site, t *testing.T, home string) {
	must(t, lab.Install(s.ctx, map[string]string{"/usr/bin/gpg": "gnupg", "/usr/bin/unzip": "unzip", "/usr/bin/curl": "curl"}))
	must(t, os.Mkdir(s.path("gpg"), 0o700))
	defer s.runHere(t, "gpgconf", "--homedir", s.path("gpg"), "--kill", "all")
	s.runHere(t, "gpg", "--homedir", s.path("gpg"), "--batch", "--passphrase", "", "--quick-generate-key", "releases", "rsa2048")
	args, archives := []string{"dist", "DIST=" + s.path("dist"), "SIGNING_KEY=releases"}, 6
	if !soak() {
		args, archives = append(args, "PLATFORMS=linux_amd64"), 1
	}
	s.makeInClone(t, home, args...)
	s.runHere(t, "gpg", "--homedir", s.path("gpg"), "--verify", s.released("SHA256SUMS.sig"), s.released("SHA256SUMS"))
	verified := s.command(t, s.path("dist", providerSource), nil, "sha256sum", "--check", s.released("SHA256SUMS"))
	equal(t, "archives", strings.Count(verified, ".zip: OK"), archives)
	mustSay(t, "sha256sum", verified, "_manifest.json: OK")
	mustSay(t, "the SBOM", s.command(t, "", nil, "unzip", "-p", s.released("linux_amd64.zip"), "sbom.cdx.json"), "CycloneDX", "pkg:golang/golang.org/x/crypto@v")
	// Both CLIs read this file.
	writeFile(t, filepath.Join(home, ".terraformrc"), fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", s.path("dist")), 0o644)
}

func TestAnInstalledProviderBuildsACluster(t *testing.T) {
	t.Parallel()
	s := newSite(t, rancher("k3s"), "install", lab.Options{Controllers: 1})
	c := s.config("c1").with(t, func(c *config) { c.Cluster.OnDestroy = "uninstall" })
	for _, way := range []struct {
		name    string
		install installation
		// applies is the CLI that goes on from init, outside a soak.
		applies string
	}{{"clone", fromClone, "tofu"}, {"dist", fromDist, "terraform"}} {
		home := s.path("home-" + way.name)
		must(t, os.Mkdir(home, 0o700))
		way.install(s, t, home)
		for _, cli := range []string{"tofu", "terraform"} {
			t.Run(way.name+" with "+cli, func(t *testing.T) {
				dir := s.path(way.name + "-" + cli)
				writeFile(t, filepath.Join(dir, "main.tf"), c.hcl(t), 0o644)
				env := []string{"HOME=" + home, "PATH=/usr/bin:/bin", "CHECKPOINT_DISABLE=1", "TF_VAR_secret=" + secret}
				s.command(t, dir, env, s.tool(t, cli), "init")
				binaries, err := filepath.Glob(filepath.Join(dir, ".terraform/providers", providerSource, stamped, "linux_amd64", "terraform-provider-*"))
				if err != nil || len(binaries) != 1 {
					t.Fatalf("init installed %q: %v", binaries, err)
				}
				equal(t, "version", s.command(t, dir, env, binaries[0], "version"), "terraform-provider-cargoship "+stamped+"\n")
				if soak() || cli == way.applies {
					s.command(t, dir, env, s.tool(t, cli), "apply", "-auto-approve")
					s.mustHaveNodes(t, "c1")
					if way.name+cli == "clonetofu" {
						s.runHere(t, "cp", "-r", dir, s.path("pull-request"))
					}
					s.command(t, dir, env, s.tool(t, cli), "destroy", "-auto-approve")
				}
			})
		}
	}
	// The lock file is that of the other clone's build, so this also shows that a build can be repeated.
	t.Run("the workflow previews a pull request that has a lock file", func(t *testing.T) { s.previewsPullRequest(t, c) })
	t.Run("the platform example applies at once", s.appliesPlatform)
}
