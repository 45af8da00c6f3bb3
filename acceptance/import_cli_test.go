//go:build lab

package acceptance

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"terraform-provider-cargoship/internal/bundle"
)

const (
	cliHome     = "/etc/cargoship"
	cliRelease  = cliHome + "/distro-release.json"
	cliOverride = "/var/lib/rancher/k3s/server/manifests/coredns-config.yaml"
	cliMirror   = "https://mirror.cargoship.test:5000"
)

// cliManaged are the files that the cargoship CLI compares by bytes and mode, and cliTokens those that it never overwrites.
var (
	cliManaged = map[string][]string{
		"c1": {"/etc/rancher/k3s/audit.yaml", "/etc/rancher/k3s/pss.yaml", "/etc/rancher/k3s/registries.yaml", cliOverride},
		"w1": {"/etc/rancher/k3s/registries.yaml"},
	}
	cliTokens = map[string][]string{
		"c1": {"/etc/rancher/k3s/token", "/etc/rancher/k3s/agent-token"},
		"w1": {"/etc/rancher/k3s/agent-token"},
	}
)

// saveInventory writes the inventory as an editor on Windows would, and returns its path.
func (a *adoption) saveInventory(t *testing.T) string {
	values := map[string]string{"balancer": a.lab.LoadBalancer, "key": a.lab.KeyPath}
	for name, host := range a.lab.Hosts {
		values[name] = host.Address
	}
	text := os.Expand(importData(t, "inventory.yaml"), func(name string) string { return values[name] })
	return writeFile(t, a.path("edge.yaml"), "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"), 0o644)
}

// keepCLIBooks writes the CLI's account of the package and of its uploads, and notes the files that are the CLI's.
func (a *adoption) keepCLIBooks(t *testing.T, pkg *bundle.Package, host string, placed []string) {
	t.Helper()
	var build map[string]any
	block, err := yaml.Marshal(pkg.Definition.Build)
	must(t, err)
	must(t, yaml.Unmarshal(block, &build))
	release, err := json.MarshalIndent(map[string]any{
		"aggregateChecksum": pkg.Definition.Metadata.AggregateChecksum, "architecture": "amd64", "build": build,
		"description": pkg.Definition.Metadata.Description, "distroType": pkg.Distro, "distroVersion": pkg.EngineVersion,
		"images": pkg.Images, "managedFiles": cliManaged[host], "name": pkg.Name, "version": pkg.Version,
	}, "", "  ")
	must(t, err)
	a.put(t, host, cliRelease, 0o600, strings.NewReader(string(release)+"\n"))
	a.put(t, host, "/var/lib/cargoship/manifest.txt", 0o644, strings.NewReader("engine\t"+strings.Join(placed, "\nengine\t")+"\n"))

	if a.theirs == nil {
		a.theirs = snapshot{}
	}
	for _, file := range slices.Concat(cliManaged[host], cliTokens[host], []string{cliRelease}) {
		a.theirs[host+":"+file] = a.modeAndHash(t, host, file)
	}
}

func (s *site) modeAndHash(t *testing.T, host, file string) string {
	t.Helper()
	return s.sh(t, host, `[ ! -e "$1" ] || echo "$(stat -c %a "$1") $(sha256sum <"$1")"`, file)
}

// mustKeepCLIFiles fails on whatever would make the CLI's next run drain and restart a node.
func (a *adoption) mustKeepCLIFiles(t *testing.T) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(a.theirs)) {
		if host, file, _ := strings.Cut(name, ":"); a.nodes[host] != "" {
			equal(t, "mode and hash of "+name, a.modeAndHash(t, host, file), a.theirs[name])
		}
	}
	for _, host := range a.members() {
		strays := a.sh(t, host, `[ ! -d "$1" ] || find "$1" -maxdepth 1 ! -type d ! -path "$2"`, cliHome, cliRelease)
		equal(t, "other files in "+cliHome+" on "+host, strays, "")
	}
}

// mustHoldTheInventory checks what only the inventory could have told.
func (a *adoption) mustHoldTheInventory(t *testing.T, got imported) {
	t.Helper()
	equal(t, "name", got.Name, "edge")
	equal(t, "profile of "+firstNode, got.Hosts[firstNode].Profile, "web")
	equal(t, "state of the bare host", got.Hosts["w2"].State, "paused")
	equal(t, "address of the bare host", got.Hosts["w2"].Address, a.address("w2"))
	for key, h := range got.Hosts {
		equal(t, "user of "+key, h.User, "root")
		equal(t, "key_path of "+key, h.KeyPath, a.lab.KeyPath)
	}
}
