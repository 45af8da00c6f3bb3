package cluster

import (
	"cmp"
	"maps"
	"slices"

	"terraform-provider-cargoship/internal/yamldoc"
)

// Settings are what a host can set for itself or take from a profile.
type Settings struct {
	Labels map[string]string
	// Taints is nil when unset, and empty when set to none.
	Taints       []Taint
	EngineConfig yamldoc.Map
	// Ports is nil when unset, and empty when set to none.
	Ports []Port
	// Rules are in the order of matching.
	Rules []Rule
	// HoldVersion is nil when unset.
	HoldVersion *bool
	// Cancelled names the attributes whose empty list takes the place of a profile's items.
	Cancelled []string
	// Concurrency is the profile's.
	Concurrency Limit
}

// Holds reports whether the engine's version is to be left alone.
func (s Settings) Holds() bool { return s.HoldVersion != nil && *s.HoldVersion }

// Over lays a host's settings over its profile's. Labels and engine
// configuration merge, and firewall rules are united; taints and ports replace.
func (s Settings) Over(profile Settings) Settings {
	out := s
	out.Labels = map[string]string{}
	maps.Copy(out.Labels, profile.Labels)
	maps.Copy(out.Labels, s.Labels)
	if s.Taints == nil {
		out.Taints = profile.Taints
	} else if len(s.Taints) == 0 && len(profile.Taints) > 0 {
		out.Cancelled = append(out.Cancelled, "node_taints")
	}
	if s.Ports == nil {
		out.Ports = profile.Ports
	} else if len(s.Ports) == 0 && len(profile.Ports) > 0 {
		out.Cancelled = append(out.Cancelled, "ports")
	}
	out.Rules = slices.Concat(s.Rules, slices.DeleteFunc(slices.Clone(profile.Rules), func(r Rule) bool { return slices.ContainsFunc(s.Rules, r.Same) }))
	out.EngineConfig = yamldoc.Merge(profile.EngineConfig, s.EngineConfig)
	out.HoldVersion, out.Concurrency = cmp.Or(s.HoldVersion, profile.HoldVersion), profile.Concurrency
	return out
}
