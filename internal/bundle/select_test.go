package bundle

import (
	"fmt"
	"slices"
	"testing"

	"terraform-provider-cargoship/internal/yamldoc"
)

func inMemory(t *testing.T, config string) *Package {
	t.Helper()
	var def Definition
	must(t, yamldoc.Decode([]byte("metadata: {name: edge, architectures: [amd64, arm64]}\nspec:\n  type: upstream\n  version: 1.34.3\n"+config), &def))
	var entries []Entry
	for _, f := range def.files() {
		entries = append(entries, NewEntry(f.entry, []byte(f.entry)))
	}
	p, err := New(def, entries...)
	must(t, err)
	return p
}

func TestEachHostGetsOneMethodAndItsOwnFiles(t *testing.T) {
	p := inMemory(t, `  config:
    files:
      - {target: /all, selector: {package: rpm}}
      - {target: /cni, selector: {profile: controller}}
    os:
      files:
        - {target: /never}
        - {target: /bin, selector: {package: binary}}
        - {target: /copied.rpm, selector: {package: binary, arch: [arm64]}}
        - {target: /k.deb, selector: {package: apt, arch: [amd64]}}
        - {target: /unit, selector: {package: apt, arch: [amd64]}}
        - {target: /k.rpm, selector: {package: rpm, profile: worker}}
`)
	for target, want := range map[Target]string{
		{"amd64", "controller", FamilyDebian}: "apt file/all file/cni package/k.deb engine/unit",
		{"arm64", "worker", FamilyDebian}:     "binary file/all engine/bin engine/copied.rpm",
		{"amd64", "worker", FamilyEL}:         "rpm file/all package/k.rpm",
		{"amd64", "controller", FamilyEL}:     "binary file/all file/cni engine/bin",
		{"amd64", "worker", FamilyOther}:      "binary file/all engine/bin",
	} {
		selection, err := p.Select(target)
		must(t, err)
		got := string(selection.Method)
		for _, f := range selection.Files {
			got += fmt.Sprintf(" %s%s", f.Kind, f.Target)
		}
		if got != want {
			t.Errorf("%v: got %q, want %q", target, got, want)
		}
	}
}

func TestAHostThatThePackageCannotServeIsRefused(t *testing.T) {
	p := inMemory(t, "  config: {os: {files: [{target: /k.deb, selector: {package: apt}}]}}")
	_, err := p.Select(Target{"riscv64", "worker", FamilyDebian})
	wantError(t, err, "the host is riscv64, but package edge is built for amd64, arm64")
	_, err = p.Select(Target{"amd64", "worker", FamilyEL})
	wantError(t, err, "package manager that this host does not use")
	_, err = p.Select(Target{"amd64", "single", FamilyDebian})
	wantError(t, err, `role "single"`)
}

func TestKubeadmSectionsAreRead(t *testing.T) {
	p := inMemory(t, "  config: {engine: {kubelet: {a: {b: {}}}, kubeadm: {ignorePreflightErrors: [Swap]}}}")
	if p.Engine.Kubelet["a"] == nil || !slices.Equal(p.Engine.Kubeadm.IgnorePreflightErrors, []string{"Swap"}) {
		t.Errorf("got %+v", p.Engine)
	}
}
