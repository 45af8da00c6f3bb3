package bundle_test

import (
	"fmt"
	"slices"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/yamldoc"
)

func inMemory(t *testing.T, config string) *bundle.Package {
	t.Helper()
	var def bundle.Definition
	must(t, yamldoc.Decode([]byte("metadata: {name: edge, architectures: [amd64, arm64]}\nspec:\n  type: upstream\n  version: 1.34.3\n"+config), &def))
	var entries []bundle.Entry
	for _, f := range def.Files() {
		entries = append(entries, bundle.NewEntry(f.Entry, []byte(f.Entry)))
	}
	p, err := bundle.New(def, entries...)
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
	for target, want := range map[bundle.Target]string{
		{Arch: "amd64", Role: "controller", Family: bundle.FamilyDebian}: "apt file/all file/cni package/k.deb engine/unit",
		{Arch: "arm64", Role: "worker", Family: bundle.FamilyDebian}:     "binary file/all engine/bin engine/copied.rpm",
		{Arch: "amd64", Role: "worker", Family: bundle.FamilyEL}:         "rpm file/all package/k.rpm",
		{Arch: "amd64", Role: "controller", Family: bundle.FamilyEL}:     "binary file/all file/cni engine/bin",
		{Arch: "amd64", Role: "worker", Family: bundle.FamilyOther}:      "binary file/all engine/bin",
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
	_, err := p.Select(bundle.Target{Arch: "riscv64", Role: "worker", Family: bundle.FamilyDebian})
	wantError(t, err, "the host is riscv64, but package edge is built for amd64, arm64")
	_, err = p.Select(bundle.Target{Arch: "amd64", Role: "worker", Family: bundle.FamilyEL})
	wantError(t, err, "package manager that this host does not use")
	_, err = p.Select(bundle.Target{Arch: "amd64", Role: "single", Family: bundle.FamilyDebian})
	wantError(t, err, `role "single"`)
}

func TestKubeadmSectionsAreRead(t *testing.T) {
	p := inMemory(t, "  config: {engine: {kubelet: {a: {b: {}}}, kubeadm: {ignorePreflightErrors: [Swap]}}}")
	if p.Engine.Kubelet["a"] == nil || !slices.Equal(p.Engine.Kubeadm.IgnorePreflightErrors, []string{"Swap"}) {
		t.Errorf("got %+v", p.Engine)
	}
}
