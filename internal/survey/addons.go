package survey

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

// AddOns are the state of a cluster's DNS and of the daemons that carry its traffic.
type AddOns struct {
	Pods     []AddOnPod
	Rollouts []Rollout
}

// AddOnPod is a DNS pod, or one of a DaemonSet that is critical to its node and shares its network.
type AddOnPod struct {
	Namespace, Name, Node string
	DNS, Ready            bool
	// Why is what the cluster says of one that is not Ready.
	Why string
}

// Rollout is CoreDNS's Deployment or kube-proxy's DaemonSet.
type Rollout struct {
	Name string
	// Serves is set when it has a pod that is available or wants none, and Done when all are and are up to date.
	Serves, Done bool
}

type addOnObject struct {
	Kind     string
	Metadata struct {
		Name, Namespace, DeletionTimestamp string
		Generation                         int
		Labels                             map[string]string
		OwnerReferences                    []struct{ Kind string }
	}
	Spec struct {
		NodeName, PriorityClassName string
		Replicas                    int
	}
	Status struct {
		ObservedGeneration, Replicas, UpdatedReplicas, AvailableReplicas int
		DesiredNumberScheduled, UpdatedNumberScheduled, NumberAvailable  int
		Conditions                                                       conditions
		InitContainerStatuses, ContainerStatuses                         []containerStatus
	}
}

// ParseAddOns reads lists of pods, Deployments and DaemonSets, one after the other.
func ParseAddOns(text []byte) (a AddOns, _ error) {
	for lists := json.NewDecoder(bytes.NewReader(text)); lists.More(); {
		var list struct {
			addOnObject
			Items []addOnObject
		}
		if err := lists.Decode(&list); err != nil {
			return a, fmt.Errorf("reading the add-ons: %w", err)
		}
		for _, o := range append(list.Items, list.addOnObject) {
			a.add(o)
		}
	}
	return a, nil
}

func (a *AddOns) add(o addOnObject) {
	m, s := o.Metadata, o.Status
	seen, dns := s.ObservedGeneration >= m.Generation, m.Labels["k8s-app"] == "kube-dns"
	daemon := o.Spec.PriorityClassName == "system-node-critical" && slices.Contains(m.OwnerReferences, struct{ Kind string }{"DaemonSet"})
	switch {
	case o.Kind == "Deployment":
		want := o.Spec.Replicas
		a.Rollouts = append(a.Rollouts, Rollout{
			m.Name, s.AvailableReplicas > 0 || want == 0, seen && s.Replicas == want && s.UpdatedReplicas == want && s.AvailableReplicas == want,
		})
	case o.Kind == "DaemonSet":
		want := s.DesiredNumberScheduled
		a.Rollouts = append(a.Rollouts, Rollout{m.Name, s.NumberAvailable > 0 || want == 0, seen && s.UpdatedNumberScheduled == want && s.NumberAvailable == want})
	case m.DeletionTimestamp == "" && (dns || daemon):
		pod := AddOnPod{Namespace: m.Namespace, Name: m.Name, Node: o.Spec.NodeName, DNS: dns, Ready: s.Conditions.hold("Ready")}
		for _, c := range slices.Concat(s.InitContainerStatuses, s.ContainerStatuses) {
			pod.Why = cmp.Or(pod.Why, c.State.Waiting.Reason)
		}
		for _, c := range s.Conditions {
			if c.Type == "PodScheduled" {
				pod.Why = cmp.Or(pod.Why, c.Message)
			}
		}
		a.Pods = append(a.Pods, pod)
	}
}

// Unready returns a pod that keeps the add-ons from working for a node, or nil.
func (a AddOns) Unready(node string) *AddOnPod {
	noDNS := !slices.ContainsFunc(a.Pods, func(p AddOnPod) bool { return p.DNS && p.Ready })
	// The network comes first, since DNS fails for want of it.
	for _, dns := range []bool{false, true} {
		if i := slices.IndexFunc(a.Pods, func(p AddOnPod) bool { return p.DNS == dns && !p.Ready && (p.Node == node || p.DNS && noDNS) }); i >= 0 {
			return &a.Pods[i]
		}
	}
	return nil
}
