//go:build lab

package acceptance

import (
	"slices"
	"testing"

	"terraform-provider-cargoship/lab"
)

// TestImportedClusterGainsAController has the fixture's own settings reach a control plane that the provider sets up.
func TestImportedClusterGainsAController(t *testing.T) {
	soakOnly(t)
	t.Parallel()
	for _, f := range slices.DeleteFunc(fixtures(), func(f fixture) bool { return f.name != plainKubeadm && f.name != rke2DropIns }) {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			a := newAdoption(t, f, lab.Options{Controllers: 2, Workers: 1})
			a.importOnTofu(t)
			a.nodes["c2"] = "c2"
			p := a.change(t, func(c *clusterBlock) { c.Package, c.Hosts["c2"] = a.pkg, a.host("c2") })
			equal(t, "disrupted_hosts", toJSON(t, p.after(t).Disrupted), "[]")
			a.mustHaveVoters(t, "c1", "c2")
			flags := a.apiServerFlags(t, "c2")
			for name, want := range a.apiFlags {
				equal(t, "the new API server's "+name, flags[name], want)
			}
			value, err := a.kubectlOn(t, "c2", "get", "configmap", "witness", "-o", "jsonpath={.data.value}")
			must(t, err)
			equal(t, "an object from before the import, on the new controller", value, "kept")
		})
	}
}
