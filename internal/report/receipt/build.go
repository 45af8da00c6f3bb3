package receipt

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/redact"
	"terraform-provider-cargoship/internal/step"
)

// planning stands for the phase of a warning, which the format requires.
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

	// Plan is zero if none was made.
	Plan     step.Plan
	Timeline Timeline
	// Hosts are those that were observed.
	Hosts    plan.Hosts
	Warnings problem.List
	Err      error
}

type builder struct {
	*Run
	secrets []string
	// addresses identify the hosts, by key.
	addresses map[string]string
}

// Receipt is the record of the run, with its secrets masked.
func (r *Run) Receipt() Receipt {
	source, credentials := splitSource(r.Source)
	b := builder{r, slices.Concat(r.Spec.Secrets(), r.Secrets, credentials), addressesOf(r.Spec.Hosts)}
	phases := collection.Map(r.Plan.Batches, b.phase)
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

func (b builder) mask(text string) string { return redact.Text(text, b.secrets...) }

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
	seen := map[string]*plan.Host{}
	for _, h := range b.Hosts {
		seen[h.Key] = h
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
	return collection.Map(b.Spec.Hosts, func(spec cluster.Host) Host {
		h := b.hostOf(cmp.Or(seen[spec.Key], &plan.Host{Host: spec}))
		h.Changed, h.PhasesNamed, h.PhasesReporting = changed[h.Address], named[h.Address], reporting
		return h
	})
}

// hostOf is the allowlist between a probe and a receipt. It copies named facts
// one by one, so that a new fact stays private until it is added here.
func (b builder) hostOf(h *plan.Host) Host {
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
	problems := problem.Of(b.Err, problem.RunFailed)
	out.Error = strings.Join(collection.Map(problems, b.words), "\n")
	out.Problems = collection.Map(problems, b.problem)
	for _, p := range b.Warnings {
		hosts := collection.Map(p.Hosts, b.address)
		if p.Hosts = nil; len(hosts) == 0 {
			hosts = []string{""}
		}
		for _, host := range hosts {
			out.Warnings = append(out.Warnings, Warning{Code: p.Code, Phase: planning, Host: host, Reason: b.mask(p.Title + ": " + p.Text())})
		}
	}
	return out
}

func (b builder) address(key string) string { return cmp.Or(b.addresses[key], key) }

// words names hosts by address, as the rest of a receipt does, and by key.
func (b builder) words(p problem.Problem) string {
	p.Hosts = collection.Map(p.Hosts, func(key string) string { return fmt.Sprintf("%s (%s)", b.address(key), key) })
	return b.mask(p.Error())
}

func (b builder) problem(p problem.Problem) Problem {
	out := Problem{Code: p.Code, Hosts: collection.Map(p.Hosts, b.address)}
	out.Cause, out.ExitStatus = causeOf(p.Cause)
	for _, batch := range b.Plan.Batches {
		if p.Code == problem.StepFailed.Code && len(p.Hosts) > 0 && b.Timeline.of(batch.Phase, p.Hosts[0]).status == step.Failed {
			out.Phase = batch.Phase
		}
	}
	return out
}
