package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gopkg.in/yaml.v3"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/yamldoc"
)

// definition is a profile as written, before it inherits.
type definition struct {
	Profile
	parent  string
	inherit *node
}

func (r *reader) profiles(n *node) map[string]Profile {
	definitions := map[string]definition{}
	if n.kind == yaml.ScalarNode && !n.empty() {
		r.fail(n, "expected a mapping of names to profiles, found "+yamldoc.Shape(n.kind))
	}
	for _, entry := range n.children() {
		if n.kind == yaml.SequenceNode && entry.empty() {
			continue
		}
		entry = mapping(entry, r.fail)
		name := entry.key
		// Older inventories give a profile its name inside it.
		if n.kind == yaml.SequenceNode {
			name = r.required(entry.get("name"), oneLine)
		} else if inner, ok := entry.fields["name"]; ok && inner.text == name {
			entry.get("name")
		}
		if _, taken := definitions[name]; taken && name != "" {
			r.fail(entry, "an earlier profile has the same name; rename one")
		}
		definitions[name] = r.definition(entry)
	}
	return r.flatten(definitions)
}

func (r *reader) definition(n *node) definition {
	engine, host := mapping(n.get("engine"), r.leaveOut), mapping(n.get("host"), r.leaveOut)
	d := definition{
		Profile: Profile{Labels: r.labels(engine.get("labels")), Taints: r.taints(engine.get("taints"))},
		inherit: n.get("inherit"),
	}
	d.parent = r.text(d.inherit, oneLine, r.fail)
	concurrency := n.get("concurrency")
	if _, ok := parsed(r, concurrency, cluster.ParseLimit, r.leaveOut); ok {
		d.Concurrency = concurrency.text
	}
	r.leaveRest(n, engine, host)
	return d
}

// flatten gives each profile the fields that it lacks and an ancestor has.
func (r *reader) flatten(definitions map[string]definition) map[string]Profile {
	profiles, started := map[string]Profile{}, map[string]bool{}
	var resolve func(name string) Profile
	resolve = func(name string) Profile {
		if started[name] {
			return profiles[name]
		}
		started[name] = true
		d := definitions[name]
		_, defined := definitions[d.parent]
		_, resolved := profiles[d.parent]
		switch {
		case d.parent == "":
		case !defined:
			r.fail(d.inherit, "no profile has that name; define the parent, or correct the name")
		case started[d.parent] && !resolved:
			r.fail(d.inherit, "it closes a cycle, in which a profile inherits from itself; remove it")
		default:
			d.Profile = d.over(resolve(d.parent))
		}
		profiles[name] = d.Profile
		return d.Profile
	}
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		resolve(name)
	}
	return profiles
}

func (p Profile) over(parent Profile) Profile {
	if p.Labels == nil {
		p.Labels = maps.Clone(parent.Labels)
	}
	if p.Taints == nil {
		p.Taints = slices.Clone(parent.Taints)
	}
	p.Concurrency = cmp.Or(p.Concurrency, parent.Concurrency)
	return p
}

// fitProfiles bridges two rules of the CLI that the provider does not share: a
// profile need not be defined, and a host's labels replace its profile's.
func (r *reader) fitProfiles(inv *Inventory, at *node) {
	replaced := map[string]bool{}
	for _, h := range inv.Hosts {
		if h.Profile == "" {
			continue
		}
		profile, defined := inv.Profiles[h.Profile]
		if !defined {
			inv.Profiles[h.Profile] = Profile{}
		}
		for key := range profile.Labels {
			if _, own := h.Labels[key]; !own && h.Labels != nil {
				replaced[h.Profile] = true
			}
		}
	}
	for i, h := range inv.Hosts {
		if replaced[h.Profile] && h.Labels == nil {
			inv.Hosts[i].Labels = maps.Clone(inv.Profiles[h.Profile].Labels)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(replaced)) {
		profile := inv.Profiles[name]
		profile.Labels = nil
		inv.Profiles[name] = profile
		r.warnings = append(r.warnings, fmt.Sprintf("%s: the labels of profile %q are set on its hosts instead, "+
			"because one host replaces them with its own and the provider would merge the two.", at.path(), name))
	}
	if len(inv.Profiles) == 0 {
		inv.Profiles = nil
	}
}
