package phase

import (
	"fmt"
	"slices"

	"terraform-provider-cargoship/internal/record"
)

// checkFixed refuses to change what a live cluster cannot survive.
func checkFixed(v *View) {
	for _, h := range v.Hosts.Where(managed, v.Follows) {
		n, advice := v.NodeOf(h), "Set it back, or build a new cluster."
		var fixed []record.Setting
		if h.Facts.Adopted() {
			fixed, advice = v.Distro.Fixed(n.AsFound()), "Give it the value that it has in engine_config, or null to cancel the package's."
		} else {
			fixed = h.Record().Fixed
		}
		for _, want := range v.Distro.Fixed(n) {
			i := slices.IndexFunc(fixed, func(s record.Setting) bool { return s.Name == want.Name })
			if i < 0 || fixed[i] == want || want.Secret && v.Imagined {
				continue
			}
			change := fmt.Sprintf(" from %q to %q", fixed[i].Value, want.Value)
			if want.Secret || slices.Contains(v.Spec.Secrets(), want.Value) {
				change = ""
			}
			v.refusals.Addf(h.Key, "Setting cannot change on a live cluster", "%s would change%s, which would break the cluster. Nothing was changed. %s", want.Name, change, advice)
		}
	}
}
