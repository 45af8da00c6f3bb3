//go:build lab

package acceptance

import (
	"crypto/ed25519"
	"encoding/json"
	"encoding/pem"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"golang.org/x/crypto/ssh"
)

func (l *life) badConfiguration(t *testing.T) {
	for _, bad := range []struct {
		name, attribute string
		edit            func(*clusterBlock)
	}{
		{"unknown role", `hosts["w1"].role`, func(c *clusterBlock) { c.Hosts["w1"].Role = "master" }},
		{"no controller", "hosts", func(c *clusterBlock) { c.Hosts = map[string]*hostBlock{"w1": c.Hosts["w1"]} }},
		{"duplicate address", `c1 and w1 have the same address`, func(c *clusterBlock) { c.Hosts["w1"].Address = c.Hosts["c1"].Address }},
		{"undefined profile", `Host w1 names the profile`, func(c *clusterBlock) { c.Hosts["w1"].Profile = "db" }},
		{"bad label", `hosts["w1"].node_labels`, func(c *clusterBlock) { c.Hosts["w1"].Labels["not a key"] = "x" }},
		{"bad taint", `hosts["w1"].node_taints`, func(c *clusterBlock) { c.Hosts["w1"].Taints = []string{"a=b:Sometimes"} }},
		{"bad YAML", "engine_config", func(c *clusterBlock) { c.EngineConfig = "a: [" }},
		{"bad duration", "timeout", func(c *clusterBlock) { c.Timeout = "soon" }},
	} {
		t.Run(bad.name, func(t *testing.T) {
			l.ws.write(t, l.applied.with(t, func(c *config) { bad.edit(&c.Cluster) }))
			r := l.ws.run("validate", "-json")
			var out tfjson.ValidateOutput
			must(t, json.Unmarshal([]byte(r.stdout), &out))
			if !slices.ContainsFunc(out.Diagnostics, func(d tfjson.Diagnostic) bool {
				// The CLI quotes the line of a top-level attribute only, so the text names a nested one.
				return d.Severity == tfjson.DiagnosticSeverityError &&
					(strings.HasPrefix(d.Snippet.Code, "  "+bad.attribute+" = ") || strings.Contains(d.Detail, bad.attribute))
			}) {
				t.Errorf("want an error on %s from %s", bad.attribute, r)
			}
		})
	}
}

func (l *life) badPackage(t *testing.T) {
	sound := readFile(t, l.smallPackage(t, "amd64"))
	l.onlyReads(t, l.members, func() {
		for _, bad := range []struct{ name, path, want string }{
			{"missing", l.path("missing.tar.zst"), `missing\.tar\.zst.*does not exist`},
			{"truncated", l.truncatedPackage(t), `truncated\.tar\.zst.*truncated`},
			{"tampered", writeFile(t, l.path("tampered.tar"), strings.Replace(sound, payload, strings.ToUpper(payload), 1), 0o644), `tampered\.tar.*program has SHA-256`},
			{"escaping path", l.escapingPackage(t), `"\.\./outside" escapes`},
			{"wrong architecture", l.smallPackage(t, "arm64"), `the host is amd64, but .* built for arm64`},
		} {
			t.Run(bad.name, func(t *testing.T) {
				l.ws.tryApply(t, l.applied.with(t, func(c *config) { c.Cluster.Package = bad.path })).mustRefuse(t, bad.want)
			})
		}
	})
}

// Only the worker is at fault, so the controller could be installed and must not be.
func (l *life) badAccess(t *testing.T) {
	refused := func(t *testing.T, c config, cause string) {
		t.Helper()
		c.Cluster.Timeout = "3s"
		l.leavesAlone(t, l.members, func() {
			r := l.ws.tryApply(t, c)
			r.mustWarn(t, `\bw1\b`, cause)
			r.mustRefuse(t, `\bw1\b`, cause)
		})
	}
	t.Run("wrong key", func(t *testing.T) {
		_, key, err := ed25519.GenerateKey(nil)
		must(t, err)
		block, err := ssh.MarshalPrivateKey(key, "")
		must(t, err)
		path := writeFile(t, l.path("wrong-key"), string(pem.EncodeToMemory(block)), 0o600)
		refused(t, l.applied.with(t, func(c *config) { c.Cluster.Hosts["w1"].KeyPath = path }), `accepted no key for user "ops"`)
	})
	t.Run("no sudo", func(t *testing.T) {
		l.sh(t, "w1", "mv /etc/sudoers.d/ops /root/sudoers")
		defer l.sh(t, "w1", "mv /root/sudoers /etc/sudoers.d/ops")
		l.leavesAlone(t, l.members, func() { l.ws.tryApply(t, l.applied).mustRefuse(t, `\bw1\b`, "cannot become root") })
	})
}
