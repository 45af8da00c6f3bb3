package plan

import "terraform-provider-cargoship/internal/problem"

// mayFailToDrain reports whether the plan evicts the pods of h, and would not evict just any.
func (f *Fleet) mayFailToDrain(h *Host) bool {
	drain := f.Spec.Drain
	if drain.Force && drain.DeleteEmptyDirData || h.Node == nil || !h.Node.Ready {
		return false
	}
	return drain.Enabled && f.wipes(h) || managed(h) && (f.drainsToRestart(h) || f.drainsToMaintain(h))
}

// checkPods refuses a rollout that would stop part of the way, at a pod that kubectl will not evict.
func checkPods(f *Fleet) (found problem.List) {
	for _, h := range f.Hosts.Where(f.mayFailToDrain) {
		var bare, withData []string
		for _, pod := range f.Cluster.Pods {
			switch {
			case pod.Node != h.Node.Name:
			case pod.Bare && !f.Spec.Drain.Force:
				bare = append(bare, pod.Name)
			case pod.HasEmptyDir && !f.Spec.Drain.DeleteEmptyDirData:
				withData = append(withData, pod.Name)
			}
		}
		if len(bare) > 0 {
			found.Add(problem.PodBlocksDrain.On(h.Key, "no controller would make %s again, and drain.force is not set.", list(bare)))
		}
		if len(withData) > 0 {
			found.Add(problem.PodBlocksDrain.On(h.Key, "%s would lose an emptyDir volume, and drain.delete_emptydir_data is false.", list(withData)))
		}
	}
	return found
}
