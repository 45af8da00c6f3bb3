package plan

import (
	"cmp"
	"slices"

	"terraform-provider-cargoship/internal/problem"
)

// Lasting are the warnings that the plan at apply will have too, in an order that it will have too.
// A host that is new or has moved may be seen only then, so nothing that was seen of one is among them.
func (p Plan) Lasting() (lasting problem.List) {
	f := p.Fleet
	unsettled := f.Hosts.Where(func(h *Host) bool { return h.IsNew() || h.Known != nil && h.Facts == nil && h.Known.Place != h.Place() }).byKey()
	for _, w := range p.Problems.Warnings() {
		if w.Lasts != problem.Static {
			had := len(w.Hosts)
			w.Hosts = slices.DeleteFunc(slices.Clone(w.Hosts), func(key string) bool { return unsettled[key] != nil })
			if w.Lasts == problem.Passing || f.Creating() || had > 0 && len(w.Hosts) == 0 {
				continue
			}
		}
		if w.Cause != nil {
			w.Detail = ""
		}
		lasting.Add(w)
	}
	for _, w := range lasting {
		slices.Sort(w.Hosts)
	}
	slices.SortFunc(lasting, func(a, b problem.Problem) int {
		return cmp.Or(cmp.Compare(a.Code, b.Code), cmp.Compare(a.Text(), b.Text()))
	})
	return lasting
}
