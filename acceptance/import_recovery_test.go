//go:build lab

package acceptance

import "testing"

// The imported keys are node names, so the original configuration also renames one.
func (l *life) recoversLostState(t *testing.T) {
	w := l.workspace(t, "recovered", l.applied)
	l.restartsNothing(t, l.members, func() {
		l.onlyReads(t, l.members, func() {
			w.run("import", clusterAddress, "ssh://"+l.lab.Hosts["c1"].Address).mustSucceed(t)
		})
		l.leavesAlone(t, l.members, func() { w.apply(t, l.applied) })
	})
	w.emptyPlan(t, l.applied)
	equal(t, "id in the recovered state", w.stored(t).ID, l.uid)
	l.mustBeWhole(t)
}
