// Package inventory reads an inventory of the cargoship CLI, so that the
// cluster it describes can be imported. What it returns is valid as provider
// configuration and holds no secret; whatever it leaves out is named in a
// warning. It does no I/O.
package inventory

import (
	"errors"
	"fmt"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Inventory is the part of an inventory that the provider has attributes for.
type Inventory struct {
	Name string
	// LoadBalancer can be empty only with a single controller.
	LoadBalancer string
	TLSSAN       []string
	// Values lacks whatever looks like a secret.
	Values yamldoc.Map
	// Registries are in the file's order, without user, password or token.
	Registries []cluster.Registry
	// Profiles has every profile that a host names.
	Profiles map[string]Profile
	// Hosts are in the file's order, and at least one is a controller.
	Hosts []Host
	// Warnings each start with a path in the file, such as "spec.hosts[0].files".
	Warnings []string
}

// Profile is what hosts share, with all that it inherits.
type Profile struct {
	Labels      map[string]string
	Taints      []cluster.Taint
	Concurrency string
}

// Host is one machine.
type Host struct {
	Role cluster.Role
	// Target holds only what the file states, so that the provider's defaults
	// apply to the rest. The exception is the loopback address of a local host.
	Target           remote.Target
	Hostname         string
	PrivateAddress   string
	PrivateInterface string
	Profile          string
	Labels           map[string]string
	// Taints is nil when the profile's apply.
	Taints []cluster.Taint
}

// Parse reads an inventory. A fault in what identifies the cluster or a machine
// is an error, which lists every such fault; any other setting that cannot be
// used is left out with a warning.
func Parse(data []byte) (*Inventory, error) {
	root, err := document(data)
	if err != nil {
		return nil, err
	}
	var r reader
	inv := r.inventory(root)
	if len(r.errs) > 0 {
		return nil, fmt.Errorf("the inventory cannot be imported:\n%w", errors.Join(r.errs...))
	}
	inv.Warnings = r.warnings
	return inv, nil
}

func (r *reader) inventory(root *node) *Inventory {
	metadata := mapping(root.get("metadata"), r.fail)
	spec := mapping(root.get("spec"), r.fail)
	config := mapping(spec.get("config"), r.fail)
	balancer := config.get("loadbalancer")
	r.secrets = findSecrets(config)

	inv := &Inventory{
		Name:         r.required(metadata.get("name"), cluster.CheckName),
		LoadBalancer: r.text(balancer, cluster.CheckServerName, r.fail),
		TLSSAN:       r.sans(config.get("tlsSan")),
		Values:       r.values(config.get("values")),
		Registries:   r.registries(config.get("registries")),
		Profiles:     r.profiles(config.get("profiles")),
		Hosts:        r.hosts(spec.get("hosts")),
	}
	r.checkControllers(inv, spec.get("hosts"), balancer)
	r.fitProfiles(inv, config.get("profiles"))
	r.leaveRest(root, metadata, spec, config)
	return inv
}

func (r *reader) sans(n *node) []string {
	var names []string
	for _, item := range list(n, r.leaveOut) {
		if name := r.text(item, cluster.CheckSAN, r.leaveOut); name != "" {
			names = append(names, name)
		}
	}
	return names
}
