package survey

import (
	"cmp"
	"encoding/json"
	"slices"
)

const hostnameLabel = "kubernetes.io/hostname"

// Volume is a PersistentVolume.
type Volume struct {
	// Claim is "namespace/name" while the volume is bound.
	Claim string
	// Path is set when the volume is a directory on a node.
	Path string
	// Terms pick the nodes that can use it. One of them must hold.
	Terms []NodeTerm
	// UsedOn names the nodes whose pods mount its claim.
	UsedOn []string
}

// NodeTerm holds for a node that meets all of its requirements.
type NodeTerm struct{ MatchExpressions, MatchFields []Requirement }

// Requirement tests a node's label or name.
type Requirement struct {
	Key, Operator string
	Values        []string
}

func (r Requirement) holds(value string, set bool) bool {
	switch r.Operator {
	case "In":
		return set && slices.Contains(r.Values, value)
	case "NotIn":
		return !set || !slices.Contains(r.Values, value)
	case "DoesNotExist":
		return !set
	}
	return set
}

func (t NodeTerm) holds(n *Node) bool {
	failsLabel := func(r Requirement) bool {
		value, set := n.Labels[r.Key]
		if r.Key == hostnameLabel && !set { // a Node that is gone has only its name
			value, set = n.Name, true
		}
		return !r.holds(value, set)
	}
	return !slices.ContainsFunc(t.MatchExpressions, failsLabel) &&
		!slices.ContainsFunc(t.MatchFields, func(r Requirement) bool { return !r.holds(n.Name, true) })
}

// names reports whether the term asks for this very node, and not for its zone.
func (t NodeTerm) names(n *Node) bool {
	return slices.ContainsFunc(slices.Concat(t.MatchExpressions, t.MatchFields), func(r Requirement) bool {
		return r.Operator == "In" && (slices.Contains(r.Values, n.Name) || slices.Contains(r.Values, cmp.Or(n.Labels[hostnameLabel], n.Name)))
	})
}

// LivesOn reports whether the volume's data is on a node's own disks.
func (v Volume) LivesOn(n *Node) bool {
	if len(v.Terms) == 0 {
		return v.Path != "" && slices.Contains(v.UsedOn, n.Name)
	}
	return slices.ContainsFunc(v.Terms, func(t NodeTerm) bool { return t.holds(n) && (v.Path != "" || t.names(n)) })
}

func parseVolumes(s sections) ([]Volume, error) {
	var list struct {
		Items []struct {
			Spec struct {
				ClaimRef        metadata
				Local, HostPath struct{ Path string }
				NodeAffinity    struct {
					Required struct{ NodeSelectorTerms []NodeTerm }
				}
			}
			Status struct{ Phase string }
		}
	}
	if err := json.Unmarshal(s["volumes"], &list); err != nil {
		return nil, err
	}
	usedOn := map[string][]string{}
	for _, row := range s.rows("mounts") {
		for _, claim := range row[min(2, len(row)):] {
			usedOn[row[1]+"/"+claim] = append(usedOn[row[1]+"/"+claim], row[0])
		}
	}
	var volumes []Volume
	for _, item := range list.Items {
		spec := item.Spec
		v := Volume{Path: cmp.Or(spec.Local.Path, spec.HostPath.Path), Terms: spec.NodeAffinity.Required.NodeSelectorTerms}
		if item.Status.Phase == "Bound" {
			v.Claim = spec.ClaimRef.Namespace + "/" + spec.ClaimRef.Name
			v.UsedOn = usedOn[v.Claim]
		}
		volumes = append(volumes, v)
	}
	return volumes, nil
}
