//go:build lab

package acceptance

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

// TestHabits has hosts that are known only to ~/.ssh/config, and a package that is signed and published by the binary.
func TestHabits(t *testing.T) {
	t.Parallel()
	s := newSite(t, rancher("k3s"), "habits", lab.Options{Controllers: 1, Workers: 1})
	first, second := s.lab.Hosts["c1"].Address, s.lab.Hosts["w1"].Address
	s.lab.LoadBalancer = first
	writeFile(t, s.path("home", ".ssh", "config.d", "lab"), fmt.Sprintf("Host head\n  HostName %s\nHost behind\n  HostName %s\n  Port 2222\n  ProxyJump head\n", first, second), 0o600)
	s.sshConfig(t, fmt.Sprintf("Include config.d/*\nHost head behind\n  User ops\n  IdentityFile %q\n  IdentitiesOnly yes", s.lab.KeyPath))
	s.configureSSHD(t, "w1", "Port 2222", "AllowUsers ops@"+first)

	registry, _ := s.startPackageRegistry(t)
	login := base64.StdEncoding.EncodeToString([]byte(pullUser + ":" + pullPassword))
	writeFile(t, s.path("docker", "config.json"), fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, registry, login), 0o600)
	env := append(os.Environ(), "DOCKER_CONFIG="+s.path("docker"), "COSIGN_PASSWORD=open sesame", "HOME="+s.path("home"))
	run := func(t *testing.T, argv ...string) string { return s.command(t, s.dir, env, argv...) }
	run(t, s.tool(t, "cosign3"), "generate-key-pair")
	run(t, providerBinary, "package", "sign", s.pkg, "--key", "cosign.key", "-o", "signed.tar")
	reference := "oci://" + registry + "/clusters/lab:1"
	mustSay(t, "push", run(t, providerBinary, "package", "push", "signed.tar", reference), "oci://"+registry+"/clusters/lab@sha256:")

	c := s.config().with(t, func(c *config) {
		c.Provider.SSH, c.Provider.ConnectTimeout = sshBlock{}, patientTimeout
		c.Cluster.LoadBalancer, c.Cluster.Package, c.Cluster.PublicKey = "", reference, readFile(t, s.path("cosign.pub"))
		c.Cluster.Hosts = map[string]*hostBlock{"c1": {Address: "head", Role: "controller"}, "w1": {Address: "behind", Role: "worker"}}
	})
	ws := s.workspace(t, "main", c)
	ws.env = []string{"DOCKER_CONFIG=" + s.path("docker")}

	t.Run("a package that was altered after its signing is refused", func(t *testing.T) {
		run(t, "sh", "-ec", `mkdir altered; tar -C altered -xf signed.tar; echo '# altered' >>altered/distro.yaml; tar -C altered -cf altered.tar .`)
		run(t, providerBinary, "package", "push", "altered.tar", reference+"-altered")
		ws.tryPlan(t, c.with(t, func(c *config) { c.Cluster.Package += "-altered" })).mustRefuse(t, "signature does not match")
	})
	if !t.Run("create", func(t *testing.T) {
		ws.apply(t, c)
		s.mustHaveNodes(t, "c1", "w1")
		equal(t, "endpoint", ws.stored(t).Endpoint, s.endpoint())
		ws.emptyPlan(t, c)
	}) {
		return
	}
	t.Run("a runner without the file plans no change", func(t *testing.T) {
		ws.tryPlan(t, c.with(t, func(c *config) { c.Provider.SSH.ConfigFile, c.Provider.DriftDetection = "none", "manifest" }), "-detailed-exitcode").mustSucceed(t)
	})
	for cli, names := range map[string]string{"tofu": `id = "ssh://head"`, "terraform": fmt.Sprintf(`identity = { controller = "head", id = %q }`, s.clusterUID(t))} {
		t.Run("import on "+cli, func(t *testing.T) {
			w := &workspace{site: s, dir: s.path(cli), cli: s.launcher(t, cli, s.path(cli))}
			write := func(names string) {
				writeFile(t, filepath.Join(w.dir, "main.tf"), requirement+fmt.Sprintf("import {\n  provider = cargoship\n  to = %s\n  %s\n}\n", clusterAddress, names), 0o644)
			}
			write(strings.Replace(names, `, id = "`, `, id = "another-`, 1))
			if w.run("init").mustSucceed(t); cli == "terraform" {
				w.run("plan", "-generate-config-out", "refused.txt").mustRefuse(t, `the identity has "another-`)
			}
			write(names)
			_, got := w.generate(t)
			equal(t, "what was imported", fmt.Sprint(got.Hosts["c1"].Address, " ", got.Hosts["w1"].Address, " ", got.Endpoint, got.LoadBalancer), "head behind "+s.endpoint())
			w.run("apply", planFile).mustSucceed(t)
			writeFile(t, filepath.Join(w.dir, "main.tf"), requirement, 0o644)
			w.run("plan", "-detailed-exitcode").mustSucceed(t)
		})
	}
}

// TestSignaturesPassBothWaysWithCosign runs cosign without a network, where it would look for Sigstore's roots.
func TestSignaturesPassBothWaysWithCosign(t *testing.T) {
	t.Parallel()
	for tool, flags := range map[string]struct{ signs, verifies string }{
		"cosign2": {"", "--new-bundle-format --trusted-root roots.json"},
		"cosign3": {"--use-signing-config=false", "--trusted-root roots.json"},
	} {
		t.Run(tool, func(t *testing.T) {
			s := &site{ctx: testContext(t), dir: t.TempDir(), engine: rancher("k3s")}
			env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "COSIGN_PASSWORD=open sesame", "COSIGN=" + s.tool(t, tool), "OURS=" + providerBinary}
			s.command(t, s.dir, env, "unshare", "--net", "sh", "-exc", `
				"$COSIGN" generate-key-pair
				"$COSIGN" trusted-root create --out roots.json
				"$OURS" package sign "$1" --key cosign.key -o ours.tar
				tar -xf ours.tar distro.yaml distro.bundle.sig
				"$COSIGN" verify-blob --key cosign.pub --bundle distro.bundle.sig --insecure-ignore-tlog $3 distro.yaml
				echo >>distro.yaml
				! "$COSIGN" verify-blob --key cosign.pub --bundle distro.bundle.sig --insecure-ignore-tlog $3 distro.yaml || exit 1

				tar -xf "$1" distro.yaml
				"$COSIGN" sign-blob --yes --key cosign.key --tlog-upload=false $2 --bundle distro.bundle.sig distro.yaml
				tar -rf "$1" distro.bundle.sig
				"$OURS" package inspect "$1" --public-key cosign.pub`, "sh", s.smallPackage(t, "amd64"), flags.signs, flags.verifies)
		})
	}
}
