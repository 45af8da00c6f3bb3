package receipt

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/phase"
)

// planning stands for the phase of a warning, since all come from the plan.
const planning = "Plan"

// Run is what a receipt is made from. Only Command and Spec are sure to be
// there, since a run may end at any point.
type Run struct {
	Command Command
	// Version is the provider's. Operator and Machine say who ran it, and where.
	Version, Operator, Machine string
	Started, Finished          time.Time

	Spec *cluster.Spec
	// Source is where the package was sought, and Verified is set if its
	// signature was checked.
	Source   string
	Package  *bundle.Package
	Verified bool
	// Secrets are those that neither Spec nor Source holds.
	Secrets []string

	Plan     *phase.Plan
	Timeline Timeline
	// After is the cluster as the run left it.
	After    *phase.View
	Warnings cluster.Problems
	Err      error
}

type builder struct {
	*Run
	mask func(string) string
	// addresses identify the hosts, by key.
	addresses map[string]string
}

// Receipt is the record of the run, with its secrets masked.
func (r *Run) Receipt() Receipt {
	source, credentials := splitSource(r.Source)
	b := builder{r, masker(slices.Concat(r.Spec.Secrets(), r.Secrets, credentials)), addressesOf(r.Spec.Hosts)}
	phases := b.phases()
	return Receipt{
		SchemaVersion: SchemaVersion,
		Invocation: Invocation{
			Command: r.Command, Version: r.Version, Platform: runtime.GOOS + "/" + runtime.GOARCH,
			Operator: b.mask(r.Operator), Host: b.mask(r.Machine),
			StartedAt: r.Started.UTC().Truncate(time.Second), FinishedAt: r.Finished.UTC().Truncate(time.Second), Duration: duration(r.Started, r.Finished),
		},
		Package: b.packageAt(source),
		Cluster: Cluster{Name: b.mask(r.Spec.Name), LoadBalancer: b.mask(r.Spec.LoadBalancer), HostCount: len(r.Spec.Hosts)},
		Phases:  phases,
		Hosts:   b.hosts(phases),
		Outcome: b.outcome(phases),
	}
}

// addressesOf tells every host from the others. A lost host may have no
// address, and a removed one may have handed its own on: those go by their key.
func addressesOf(hosts []cluster.Host) map[string]string {
	addresses, taken := map[string]string{}, map[string]bool{"": true}
	for _, dialled := range []bool{true, false} {
		for _, h := range hosts {
			if h.Dialable() != dialled {
				continue
			}
			addresses[h.Key] = h.Place()
			if taken[h.Place()] {
				addresses[h.Key] = h.Key
			}
			taken[h.Place()] = true
		}
	}
	return addresses
}

func (b builder) packageAt(source string) *Package {
	if source == "" {
		return nil
	}
	out := &Package{Path: b.mask(source)}
	if p := b.Package; p != nil {
		out.Name, out.Version, out.Digest, out.Engine = b.mask(p.Name), p.Version, p.Digest, p.Distro
		out.Architecture, out.Signed = strings.Join(p.Architectures, ","), bool(p.Definition.Build.Signed) || b.Verified
		if b.Verified {
			out.Verification = "always"
		}
	}
	return out
}

func (b builder) hosts(phases []Phase) []Host {
	view := b.After
	if view == nil && b.Plan != nil {
		view = b.Plan.View
	}
	seen := map[string]*phase.Host{}
	if view != nil {
		for _, h := range view.Hosts {
			seen[h.Key] = h
		}
	}
	reporting, named, changed := 0, map[string]int{}, map[string]bool{}
	for _, p := range phases {
		if p.Disposition != Ran {
			continue
		}
		reporting++
		for _, h := range p.Hosts {
			named[h.Host]++
			changed[h.Host] = changed[h.Host] || h.Changed
		}
	}
	return each(b.Spec.Hosts, func(spec cluster.Host) Host {
		h := b.hostOf(cmp.Or(seen[spec.Key], &phase.Host{Host: spec}))
		h.Changed, h.PhasesNamed, h.PhasesReporting = changed[h.Address], named[h.Address], reporting
		return h
	})
}

// hostOf is the allowlist between a probe and a receipt. It copies named facts
// one by one, so that a new fact stays private until it is added here.
func (b builder) hostOf(h *phase.Host) Host {
	out := Host{
		Address: b.addresses[h.Key], Hostname: b.mask(cmp.Or(h.NodeName, h.Hostname)), Role: string(h.Role), Profile: b.mask(h.Profile),
		PrivateAddress: cmp.Or(h.Address, h.PrivateAddress), PrivateInterface: h.PrivateInterface,
	}
	if f := h.Facts; f != nil {
		out.Arch, out.OS, out.OSVersion = f.Arch, f.OS, f.OSVersion
		if !f.Engine.Version.IsZero() {
			out.EngineVersion = f.Engine.Version.String()
		}
	}
	return out
}

func (b builder) outcome(phases []Phase) Outcome {
	out := Outcome{Succeeded: b.Err == nil, ChangedSignal: Unknown}
	for _, p := range phases {
		if out.Changed = out.Changed || p.Changed; p.Disposition == Ran {
			out.ChangedSignal = Complete
		}
	}
	if problems, ok := errors.AsType[cluster.Problems](b.Err); ok {
		out.Error = strings.Join(each(problems, b.problem), "\n")
	} else if b.Err != nil {
		out.Error = b.mask(b.Err.Error())
	}
	for _, p := range b.Warnings {
		w := Warning{Phase: planning, Reason: b.mask(p.Summary + ": " + p.Detail)}
		if len(p.Hosts) == 0 {
			out.Warnings = append(out.Warnings, w)
		}
		for _, key := range p.Hosts {
			w.Host = cmp.Or(b.addresses[key], key)
			out.Warnings = append(out.Warnings, w)
		}
	}
	return out
}

// problem names hosts by address, as the rest of a receipt does, and by key.
func (b builder) problem(p cluster.Problem) string {
	p.Hosts = each(p.Hosts, func(key string) string { return fmt.Sprintf("%s (%s)", cmp.Or(b.addresses[key], key), key) })
	return b.mask(cluster.Problems{p}.Error())
}

// each never returns nil, which JSON would show as null.
func each[From, To any](items []From, convert func(From) To) []To {
	out := make([]To, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}
