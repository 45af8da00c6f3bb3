//go:build lab

package acceptance

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/lab"
)

func importData(t *testing.T, name string) string {
	t.Helper()
	return readFile(t, filepath.Join("testdata", "import", name))
}

// packageOf is the "old" or "new" package, with the fixture's engine sections if it has any.
func (a *adoption) packageOf(t *testing.T, age string) string {
	t.Helper()
	if len(a.fixture.sections) == 0 {
		return a.release(t, age)
	}
	dir := a.path("package-" + age)
	must(t, os.MkdirAll(dir, 0o755))
	must(t, lab.Definition(a.ctx, a.engine.packaged(), age, dir))
	file := filepath.Join(dir, "distro.yaml")
	definition := readFile(t, file) + "    engine:\n"
	for _, section := range a.fixture.sections {
		for line := range strings.Lines(importData(t, section)) {
			definition += "      " + line
		}
	}
	writeFile(t, file, definition, 0o644)
	a.runHere(t, providerBinary, "package", "create", dir, "-o", dir+".tar")
	return dir + ".tar"
}

// build makes the cluster with the fixture's script. The package only supplies programs and images.
func (a *adoption) build(t *testing.T) {
	t.Helper()
	pkg, err := source.Client{}.Open(a.ctx, a.pkg, source.Options{})
	must(t, err)
	defer pkg.Close()
	for _, host := range a.members() {
		placed := a.unpack(t, pkg, host)
		side := map[lab.Role]string{lab.Controller: "server", lab.Worker: "agent"}[a.lab.Hosts[host].Role]
		a.sh(t, host, importData(t, a.fixture.name+".sh"), side, a.nodes[host], a.lab.LoadBalancer, joinSecret)
		if a.fixture.name == k3sCLI {
			a.keepCLIBooks(t, pkg, host, placed)
		}
	}
	if a.fixture.name == plainKubeadm {
		a.kubectl(t, "label", "node", firstNode, "tier=web", "--overwrite")
		a.kubectl(t, "taint", "node", firstNode, "tier=web:PreferNoSchedule", "--overwrite")
	}
	a.kubectl(t, "wait", "nodes", "--all", "--for", "condition=Ready", "--timeout", "100s")
	a.kubectl(t, "create", "configmap", "witness", "--from-literal", "value=kept")
}

// unpack copies a host's files out of the package, and returns their paths there.
func (a *adoption) unpack(t *testing.T, pkg *bundle.Package, host string) (placed []string) {
	t.Helper()
	selection, err := pkg.Select(bundle.Target{Arch: "amd64", Role: cluster.Role(a.lab.Hosts[host].Role), Family: bundle.FamilyDebian})
	must(t, err)
	for _, f := range selection.Files {
		if target := a.fixture.target(f); target != "" {
			content, err := pkg.Content(a.ctx, f)
			must(t, err)
			a.put(t, host, target, f.Mode, content)
			must(t, content.Close())
			placed = append(placed, target)
		}
	}
	return placed
}

func (s *site) put(t *testing.T, host, path string, mode os.FileMode, content io.Reader) {
	t.Helper()
	_, err := s.lab.Exec(s.ctx, host, content, "sh", "-ec", `mkdir -p "${1%/*}"; cat >"$1"; chmod "$2" "$1"`, "sh", path, fmt.Sprintf("%o", mode.Perm()))
	must(t, err)
}
