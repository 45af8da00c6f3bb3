package survey

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
)

// Cluster is what a controller says about its cluster. Each part can be
// missing on its own, since the API and etcd fail separately.
type Cluster struct {
	// UID is that of the kube-system namespace.
	UID string
	// RestoredFrom is the name of the restore that the cluster is marked with, if any.
	RestoredFrom string
	// Nodes is nil when they could not be listed.
	Nodes []Node
	// Members is nil when etcd did not answer, or is not the datastore.
	Members []Member
	// BlockingBudgets names the disruption budgets that allow no eviction.
	BlockingBudgets []string
	// Data is nil unless a plan that deletes something has asked for it.
	Data *Data
	// Pods are those that a drain may be unable to evict, and Rejections the drafts that a dry run failed on. A plan asks for both.
	Pods       []Pod
	Rejections []Rejection
	// Objects are those of the manifests of the controller that was asked.
	Objects Presence
}

// Node is a Kubernetes Node.
type Node struct {
	Name            string
	ResourceVersion string
	Labels          map[string]string
	Annotations     map[string]string
	Taints          []cluster.Taint
	Cordoned        bool
	// Addresses are all the names and addresses that the node reports.
	Addresses  []string
	InternalIP string
	// SecondIP is the other internal address of a dual-stack node.
	SecondIP string
	Version  cluster.Version
	Ready    bool
}

// RestoredFrom is the annotation of kube-system that marks a restored cluster.
const RestoredFrom = "cargoship/restored-from"

// ControlPlaneLabel is on every Node that runs an API server.
const ControlPlaneLabel = "node-role.kubernetes.io/control-plane"

// Role tells controllers from workers by the label that every engine sets.
func (n *Node) Role() cluster.Role {
	for _, label := range []string{ControlPlaneLabel, "node-role.kubernetes.io/etcd"} {
		if _, ok := n.Labels[label]; ok {
			return cluster.Controller
		}
	}
	return cluster.Worker
}

func parseCluster(s sections) *Cluster {
	c := &Cluster{Members: parseMembers(s)}
	var namespace struct{ Metadata metadata }
	if json.Unmarshal(s["namespace"], &namespace) != nil {
		return c // nothing then says which cluster the nodes are of
	}
	c.UID, c.Objects = namespace.Metadata.UID, parsePresence(s)
	c.RestoredFrom = namespace.Metadata.Annotations[RestoredFrom]
	c.Nodes, _ = ParseNodes(s["nodes"]) // nil says that they were not listed

	budgets, _ := itemsOf[struct {
		Metadata metadata
		Status   struct{ DisruptionsAllowed, ExpectedPods int }
	}](s["budgets"]) // a drain meets those that could not be listed
	for _, b := range budgets {
		if b.Status.ExpectedPods > 0 && b.Status.DisruptionsAllowed == 0 {
			c.BlockingBudgets = append(c.BlockingBudgets, b.Metadata.Namespace+"/"+b.Metadata.Name)
		}
	}
	return c
}

// ParseNodes reads a NodeList.
func ParseNodes(data []byte) ([]Node, error) {
	var list struct {
		Items []struct {
			Metadata metadata
			Spec     struct {
				Taints        []cluster.Taint
				Unschedulable bool
			}
			Status struct {
				Addresses  []struct{ Type, Address string }
				NodeInfo   struct{ KubeletVersion string }
				Conditions conditions
			}
		}
	}
	if err := json.Unmarshal(data, &list); err != nil {
		return nil, fmt.Errorf("reading the node list: %w", err)
	}
	nodes := make([]Node, len(list.Items))
	for i, item := range list.Items {
		n := Node{
			Name: item.Metadata.Name, ResourceVersion: item.Metadata.ResourceVersion,
			Labels: item.Metadata.Labels, Annotations: item.Metadata.Annotations,
			Taints: item.Spec.Taints, Cordoned: item.Spec.Unschedulable, Ready: item.Status.Conditions.hold("Ready"),
		}
		n.Version, _ = cluster.ParseVersion(item.Status.NodeInfo.KubeletVersion) // zero until the kubelet reports
		for _, a := range item.Status.Addresses {
			n.Addresses = append(n.Addresses, a.Address)
			if a.Type == "InternalIP" && n.InternalIP == "" {
				n.InternalIP = a.Address
			} else if a.Type == "InternalIP" && strings.Contains(a.Address, ":") != strings.Contains(n.InternalIP, ":") {
				n.SecondIP = cmp.Or(n.SecondIP, a.Address)
			}
		}
		nodes[i] = n
	}
	return nodes, nil
}
