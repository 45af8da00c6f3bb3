package outline

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/plan"
)

// Uninstall says which machines a destroy wipes, and what data goes with them. claims is nil if they are not known.
func Uninstall(spec *cluster.Spec, memory cluster.Memory, claims *plan.Claims) string {
	var hosts []string
	known := memory.Recall(spec.Hosts)
	for _, h := range spec.Hosts {
		switch r := known[h.Key]; {
		case !h.Dialable():
		case r != nil && r.NodeName != h.Key:
			hosts = append(hosts, fmt.Sprintf("%s (Node %s)", h.Key, r.NodeName))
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
