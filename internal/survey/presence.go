package survey

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
)

// Presence says which of the objects that some manifest files declare are in the cluster. It has no files if the API did not tell.
type Presence struct {
	Files []string
	Found []cluster.Object
}

// kindGone is what kubectl says of an object whose definition has been deleted, and it with that.
var kindGone = regexp.MustCompile(`no matches for kind|ensure CRDs are installed|^Warning: |^\s*$`)

func parsePresence(s sections) (p Presence) {
	complaints, asked := s["complaints"]
	for line := range strings.Lines(string(complaints)) {
		asked = asked && kindGone.MatchString(line)
	}
	if !asked {
		return p
	}
	p.Files = strings.FieldsFunc(string(s["manifests"]), func(r rune) bool { return r == '\n' })
	for _, row := range s.rows("objects") {
		if len(row) >= 4 {
			p.Found = append(p.Found, cluster.Object{
				APIVersion: row[0], Kind: row[1], Namespace: strings.TrimPrefix(row[2], "<none>"), Name: strings.Join(row[3:], " "),
			})
		}
	}
	return p
}

// Missing lists the objects that the controller which was asked has applied, and that have been deleted since.
func (p Presence) Missing(h *Host) (missing []cluster.Object) {
	for _, file := range p.Files {
		applied := h.Record.Manifest(file)
		if applied == nil || applied.Source != h.Files[file].SHA256 {
			continue // the API was asked about another text
		}
		for _, o := range applied.Objects {
			// A manifest may give a namespace to an object that has none.
			is := func(found cluster.Object) bool {
				found.Namespace = cmp.Or(found.Namespace, o.Namespace)
				return found.Same(o)
			}
			if !o.Transient() && !slices.ContainsFunc(p.Found, is) {
				missing = append(missing, o)
			}
		}
	}
	return missing
}
