package phase

import (
	"runtime"
	"slices"
	"sync"
)

// forEach shares the hosts out among the processors. The outcome is that of a
// plain loop, as long as do changes only its host, and adds refusals and warnings.
func (v *View) forEach(hosts Hosts, do func(*View, *Host)) {
	var (
		parts   []*View
		workers sync.WaitGroup
	)
	for share := range slices.Chunk(hosts, 1+len(hosts)/runtime.GOMAXPROCS(0)) {
		part := *v
		part.refusals, part.warnings = nil, nil
		parts = append(parts, &part)
		workers.Go(func() {
			for _, h := range share {
				do(&part, h)
			}
		})
	}
	workers.Wait()
	for _, part := range parts {
		v.refusals.Add(part.refusals...)
		v.warnings.Add(part.warnings...)
	}
}
