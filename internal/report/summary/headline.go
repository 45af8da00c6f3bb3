package summary

import (
	"cmp"
	"fmt"
	"strings"
)

// impactWords name each impact before its hosts, and after their number.
var impactWords = [untouched]struct{ label, tally string }{
	wipe:    {"Wipe", "wiped"},
	restore: {"Restore", "restored"},
	drop:    {"Drop from the cluster", "dropped"},
	replace: {"Replace", "replaced"},
	restart: {"Restart", "restarted"},
	install: {"Install", "installed"},
	adjust:  {"Change, no restart", "changed without a restart"},
}

// headline says all that a reviewer must not miss, since it may be all there is room for.
func (c cluster) headline() string {
	var parts []string
	if c.imported {
		parts = append(parts, "imported")
	}
	if c.action != unchanged && c.action != update {
		parts = append(parts, string(c.action))
	}
	for e, words := range impactWords {
		if n := len(c.hostsWith(impact(e), impact(e))); n > 0 {
			parts = append(parts, count(n, "host")+" "+words.tally)
		}
	}
	switch {
	case c.stepsUnknown:
		parts = append(parts, "steps not known until apply")
	case c.action == unchanged && !c.imported:
		parts = append(parts, string(unchanged))
	case len(c.groups) == 0 && (c.action == update || c.action == unchanged):
		parts = append(parts, string(update))
	}
	if c.armed {
		parts = append(parts, "a destroy would now wipe it")
	}
	if n := len(c.warnings); n > 0 {
		parts = append(parts, count(n, "warning"))
	}
	if n := len(c.unreachable) + len(c.paused); n > 0 {
		parts = append(parts, count(n, "host")+" not observed")
	}
	return fmt.Sprintf("### %s %s: %s\n", c.sign(), code(cmp.Or(c.name, c.address)), strings.Join(parts, ", "))
}

func (c cluster) sign() string {
	switch e := c.gravest(); {
	case e <= replace:
		return "🔴"
	case e == restart || len(c.unreachable)+len(c.warnings) > 0:
		return "🟠"
	case c.action == unchanged || c.action == leftOut:
		return "⚪"
	}
	return "🟢"
}

// byline says which cluster this is.
func (c cluster) byline() string {
	parts := []string{code(c.address)}
	if c.movedFrom != "" {
		parts[0] += ", moved from " + code(c.movedFrom)
	}
	if c.toVersion != "" {
		engine := code(strings.TrimSpace(c.distro + " " + cmp.Or(c.fromVersion, c.toVersion)))
		if c.fromVersion != "" && c.fromVersion != c.toVersion {
			engine += " → " + code(c.toVersion)
		}
		parts = append(parts, engine)
	}
	if c.size > 0 {
		parts = append(parts, count(c.size, "host"))
	}
	if len(c.edited) > 0 {
		parts = append(parts, "edited: "+listOf(c.edited, len(c.edited), code))
	}
	return strings.Join(parts, " · ") + "\n"
}
