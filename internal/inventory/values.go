package inventory

import (
	"fmt"

	"terraform-provider-cargoship/internal/yamldoc"
)

const passByHand = "pass it again by hand, in values_wo"

// values returns the mapping n without its secrets, or nil if nothing remains.
func (r *reader) values(n *node) yamldoc.Map {
	if r.isSealed(n) {
		r.leaveOut(n, "it is encrypted; "+passByHand)
		return nil
	}
	public := yamldoc.Map{}
	for _, child := range mapping(n, r.leaveOut).children() {
		if r.isSecret(child) {
			r.leaveOut(child, "it looks like a secret; "+passByHand)
		} else if len(child.fields) > 0 {
			if nested := r.values(child); nested != nil {
				public[child.key] = nested
			}
		} else if secret := child.find(r.isSecret); secret != nil {
			// Lists replace each other whole, so part of one would be of no use.
			r.leaveOut(child, fmt.Sprintf("the list holds %s, which looks like a secret; %s", secret.path(), passByHand))
		} else {
			public[child.key] = child.value
		}
	}
	if len(public) == 0 {
		return nil
	}
	return public
}
