package plan

import (
	"strings"

	"terraform-provider-cargoship/internal/survey"
)

// nodeIndex finds Nodes by name or by any address they report, ignoring case.
type nodeIndex struct {
	byName, byAddress map[string]*survey.Node
}

func indexNodes(nodes []survey.Node) nodeIndex {
	index := nodeIndex{map[string]*survey.Node{}, map[string]*survey.Node{}}
	for i := range nodes {
		index.byName[strings.ToLower(nodes[i].Name)] = &nodes[i]
		for _, address := range nodes[i].Addresses {
			index.byAddress[strings.ToLower(address)] = &nodes[i]
		}
	}
	return index
}

func (x nodeIndex) named(name string) *survey.Node { return x.byName[strings.ToLower(name)] }

// find returns the Node that shares one of the identifiers. A name wins over an address.
func (x nodeIndex) find(identifiers ...string) *survey.Node {
	for _, table := range []map[string]*survey.Node{x.byName, x.byAddress} {
		for _, id := range identifiers {
			if node := table[strings.ToLower(id)]; node != nil && id != "" {
				return node
			}
		}
	}
	return nil
}
