package outline

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/step"
)

// Uninstall says which machines a destroy wipes, and what data goes with them. claims is nil if they are not known.
func Uninstall(p plan.Plan, claims *plan.Claims) string {
	var hosts []string
	effects := p.Effects()
	for _, h := range p.Fleet.Hosts {
		switch mayAnswer := h.Dialable() && h.Facts == nil; {
		case !effects[h.Key].Has(step.EffectWipe) && !mayAnswer:
		case h.NodeName != "" && h.NodeName != h.Key:
			hosts = append(hosts, fmt.Sprintf("%s (Node %s)", h.Key, h.NodeName))
		default:
			hosts = append(hosts, h.Key)
		}
	}
	slices.Sort(hosts)
	text := "The engine and all of the cluster's data are wiped, without draining, from each of these hosts that proves to be part of it: " +
		strings.Join(hosts, ", ") + ".\n\n" +
		"That is the datastore with every object and Secret, the snapshots on the controllers, and every volume in the engine's directories."
	if claims == nil {
		return text + " Which claims have such volumes is not known, since no controller was heard."
	}
	if len(claims.Wiped) > 0 {
		text += " The data of these claims is deleted: " + strings.Join(claims.Wiped, ", ") + "."
	}
	if len(claims.Left) > 0 {
		text += " The data of these claims is elsewhere on the hosts, and stays there: " + strings.Join(claims.Left, ", ") + "."
	}
	return text
}
