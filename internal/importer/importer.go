// Package importer finds out what configuration describes a running cluster,
// from one of its controllers or from an inventory. It only reads.
package importer

import (
	"cmp"
	"context"
	"net/netip"
	"regexp"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/inventory"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/sshconfig"
	"terraform-provider-cargoship/internal/survey"
)

// Importer holds what an import needs from the provider block.
type Importer struct {
	// Observe probes the hosts that seen lacks, and returns the two together.
	Observe func(ctx context.Context, hosts []cluster.Host, seen survey.Snapshot) survey.Snapshot
	// Resolve lays a host's connection settings over the provider's.
	Resolve func(remote.Target) remote.Target
	// SSHConfig may have aliases for the nodes.
	SSHConfig *sshconfig.File
	// Distro is the engine of a name, or nil if there is none.
	Distro func(name string) distro.Describer
}

// Cluster is a running cluster, as a configuration would state it.
type Cluster struct {
	// Stated has the cluster's settings; its hosts are in Hosts.
	Stated   inventory.Inventory
	Hosts    []Host
	Memory   cluster.Memory
	Version  cluster.Version
	Seen     survey.Snapshot
	Warnings problem.List
	// ModifyHosts and ModifyFirewall are set where this provider has done so before,
	// since a configuration without them would undo it.
	ModifyHosts, ModifyFirewall bool
	VirtualIP                   netip.Addr
	TrustedSources              []cluster.Addresses
}

// Fleet pairs the hosts of a configuration with what was found.
func (c *Cluster) Fleet(spec *cluster.Spec) *plan.Fleet {
	return plan.Identify(plan.Input{Spec: spec, Memory: c.Memory, Seen: c.Seen})
}

// Host is an entry of hosts.
type Host struct {
	inventory.Host
	Key    string
	Paused bool
	// Ports and Rules are those that this provider gave its firewall.
	Ports []cluster.Port
	Rules []cluster.Rule
	// Node is nil for a host of an inventory that is none, and Facts for one that is paused.
	Node  *survey.Node
	Facts *survey.Host
}

// Import describes the cluster that an import ID names.
func (im Importer) Import(ctx context.Context, id string) (*Cluster, error) {
	controller, file, err := parseID(id)
	if err != nil {
		return nil, err
	}
	stated := &inventory.Inventory{Hosts: []inventory.Host{{Role: cluster.Controller, Target: remote.Target{Endpoint: controller}}}}
	if file != "" {
		if stated, err = readInventory(file); err != nil {
			return nil, err
		}
	}
	s := &search{Importer: im, Cluster: &Cluster{Stated: *stated}, listed: file != "", aliases: im.SSHConfig.Aliases()}
	for _, text := range stated.Warnings {
		s.Warnings.Add(problem.InventoryPartSkipped.New("%s", text))
	}
	// Such a setting may be why no cluster was found.
	err = s.findHosts(ctx)
	if err = cmp.Or(context.Cause(ctx), s.checkSettings(), err); err != nil {
		return nil, err
	}
	s.describe()
	return s.Cluster, nil
}

var needsQuotes = regexp.MustCompile(`[^\w-]`)

// Key spells a name as an HCL identifier, with _ for a dot. OpenTofu does not
// quote the keys of the configuration that it generates.
func Key(name string) string {
	key := needsQuotes.ReplaceAllString(name, "_")
	if key == "for" || key != "" && strings.Contains("0123456789-", key[:1]) {
		return "_" + key
	}
	return key
}
