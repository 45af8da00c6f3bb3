package phase

import (
	"strings"

	"terraform-provider-cargoship/internal/facts"
)

// nodeIndex finds Nodes by name or by any address they report, ignoring case.
type nodeIndex struct {
	byName, byAddress map[string]*facts.Node
}

func indexNodes(nodes []facts.Node) nodeIndex {
	index := nodeIndex{map[string]*facts.Node{}, map[string]*facts.Node{}}
	for i := range nodes {
		index.byName[strings.ToLower(nodes[i].Name)] = &nodes[i]
		for _, address := range nodes[i].Addresses {
			index.byAddress[strings.ToLower(address)] = &nodes[i]
		}
	}
	return index
}

func (x nodeIndex) named(name string) *facts.Node { return x.byName[strings.ToLower(name)] }

// find returns the Node that shares one of the identifiers. A name wins over an address.
func (x nodeIndex) find(identifiers ...string) *facts.Node {
	for _, table := range []map[string]*facts.Node{x.byName, x.byAddress} {
		for _, id := range identifiers {
			if node := table[strings.ToLower(id)]; node != nil && id != "" {
				return node
			}
		}
	}
	return nil
}
