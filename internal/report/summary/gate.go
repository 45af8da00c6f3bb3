package summary

import (
	"fmt"
	"strings"
)

// Gate is something that a plan may be required not to do.
type Gate string

// The gates. Each also stops a plan that cannot rule its subject out.
const (
	// Disruption is a host that is drained, restarted, replaced, restored or wiped.
	Disruption Gate = "disruption"
	// Removal is a host that is wiped or restored, or whose Node is taken out of the cluster, and an on_destroy that comes to allow it.
	Removal Gate = "removal"
	// Unreachable is a host that the plan could not observe.
	Unreachable Gate = "unreachable"
)

// ParseGate finds a gate by name.
func ParseGate(name string) (Gate, error) {
	switch g := Gate(strings.TrimSpace(name)); g {
	case Disruption, Removal, Unreachable:
		return g, nil
	}
	return "", fmt.Errorf("%q is not %s, %s or %s", name, Disruption, Removal, Unreachable)
}

// Violations says in a line for each cluster why the gate stops the plan.
func (s *Summary) Violations(g Gate) []string {
	var lines []string
	for _, c := range s.clusters {
		if reason := c.violation(g); reason != "" {
			lines = append(lines, fmt.Sprintf("%s: %s: %s", g, oneLine(c.address), reason))
		}
	}
	return lines
}

func (c cluster) violation(g Gate) string {
	hosts, unknown := c.unreachable, c.reachUnknown
	switch g {
	case Disruption:
		hosts, unknown = c.hostsWith(wipe, restart), c.stepsUnknown
	case Removal:
		hosts, unknown = c.hostsWith(wipe, replace), c.stepsUnknown
	}
	switch {
	case len(hosts) > 0:
		return listOf(hosts, shownHosts, oneLine)
	case unknown:
		return "not known until apply, so any host"
	case g != Unreachable && c.action.uninstalls():
		return "the whole cluster"
	case g == Removal && c.armed:
		return "on_destroy lets a destroy wipe the whole cluster"
	}
	return ""
}
