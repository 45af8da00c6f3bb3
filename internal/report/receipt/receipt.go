// Package receipt records what a run did, in the cargoship CLI's format, and
// makes from such a record one that can be published.
package receipt

import (
	"encoding/json"
	"io"
	"time"

	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/step"
)

// SchemaVersion is that of the format. Its minor rises for added fields, and
// its major for removed or changed ones.
const SchemaVersion = "1.2"

// Receipt is the record of one run.
type Receipt struct {
	SchemaVersion string     `json:"schemaVersion"`
	Redacted      bool       `json:"redacted,omitempty"`
	Invocation    Invocation `json:"invocation"`
	Package       *Package   `json:"package,omitempty"`
	Cluster       Cluster    `json:"cluster"`
	Phases        []Phase    `json:"phases"`
	Hosts         []Host     `json:"hosts"`
	Outcome       Outcome    `json:"outcome"`
}

// Command is what a run was asked to do.
type Command string

// The provider's commands. The CLI has others.
const (
	Create  Command = "create"
	Update  Command = "update"
	Destroy Command = "destroy"
)

// Invocation says who ran what, and when.
type Invocation struct {
	Command    Command   `json:"command"`
	Args       []string  `json:"args,omitempty"`
	Version    string    `json:"version,omitempty"`
	Commit     string    `json:"commit,omitempty"`
	Platform   string    `json:"platform,omitempty"`
	Operator   string    `json:"operator,omitempty"`
	Host       string    `json:"host,omitempty"`
	DryRun     bool      `json:"dryRun"`
	StartedAt  time.Time `json:"startedAt"`
	FinishedAt time.Time `json:"finishedAt"`
	Duration   string    `json:"duration,omitempty"`
}

// Package is what a run installed from.
type Package struct {
	Path         string `json:"path,omitempty"`
	Name         string `json:"name,omitempty"`
	Version      string `json:"version,omitempty"`
	SHA256       string `json:"sha256,omitempty"`
	Digest       string `json:"digest,omitempty"`
	Architecture string `json:"architecture,omitempty"`
	Engine       string `json:"engine,omitempty"`
	Signed       bool   `json:"signed"`
	Verification string `json:"verification,omitempty"`
}

// Cluster is what a run acted on.
type Cluster struct {
	Name         string `json:"name,omitempty"`
	LoadBalancer string `json:"loadBalancer,omitempty"`
	HostCount    int    `json:"hostCount"`
}

// Disposition says what became of a phase.
type Disposition string

// The dispositions. A phase that a run did not reach stays Planned.
const (
	Ran     Disposition = "ran"
	Planned Disposition = "planned"
	Skipped Disposition = "skipped"
)

// Phase is one stage of a run. Declared and HostsDeclared say whether it
// reports change at all, and for each host.
type Phase struct {
	Code          step.Phase  `json:"code,omitempty"`
	Title         string      `json:"title"`
	Disposition   Disposition `json:"disposition"`
	DryRun        string      `json:"dryRun,omitempty"`
	Declared      bool        `json:"declared"`
	Changed       bool        `json:"changed"`
	HostsDeclared bool        `json:"hostsDeclared"`
	Hosts         []PhaseHost `json:"hosts,omitempty"`
	Duration      string      `json:"duration,omitempty"`
}

// PhaseHost is what a phase did on the host with that address.
type PhaseHost struct {
	Host    string       `json:"host"`
	Step    step.Kind    `json:"step,omitempty"`
	Effects step.Effects `json:"effects,omitempty"`
	Changed bool         `json:"changed"`
	Details []Detail     `json:"details,omitempty"`
}

// Detail is one change. Without a Diff, the content was not compared.
type Detail struct {
	Path   string `json:"path,omitempty"`
	Reason string `json:"reason,omitempty"`
	Diff   string `json:"diff,omitempty"`
}

// Host is all that a receipt learns about a machine. PhasesNamed of the
// PhasesReporting phases that ran and report by host mention it.
type Host struct {
	Address          string `json:"address"`
	Hostname         string `json:"hostname,omitempty"`
	PrivateAddress   string `json:"privateAddress,omitempty"`
	PrivateInterface string `json:"privateInterface,omitempty"`
	Role             string `json:"role,omitempty"`
	Profile          string `json:"profile,omitempty"`
	Arch             string `json:"arch,omitempty"`
	OS               string `json:"os,omitempty"`
	OSVersion        string `json:"osVersion,omitempty"`
	EngineVersion    string `json:"engineVersion,omitempty"`
	Changed          bool   `json:"changed"`
	PhasesNamed      int    `json:"phasesNamed"`
	PhasesReporting  int    `json:"phasesReporting"`
}

// Signal says how far Outcome.Changed can be relied on.
type Signal string

// The signals: every phase reports change, some do, or no phase was reached.
const (
	Complete Signal = "complete"
	Partial  Signal = "partial"
	Unknown  Signal = "unknown"
)

// Outcome is how a run ended. Its Undeclared lists hold titles of phases.
type Outcome struct {
	Succeeded         bool      `json:"succeeded"`
	Error             string    `json:"error,omitempty"`
	Problems          []Problem `json:"problems,omitempty"`
	Changed           bool      `json:"changed"`
	ChangedSignal     Signal    `json:"changedSignal"`
	ChangedUndeclared []string  `json:"changedUndeclared,omitempty"`
	HostsUndeclared   []string  `json:"hostsUndeclared,omitempty"`
	Warnings          []Warning `json:"warnings,omitempty"`
}

// Problem is one of those that Outcome.Error words. Phase is set if a step failed.
type Problem struct {
	Code       problem.Code `json:"code,omitempty"`
	Phase      step.Phase   `json:"phase,omitempty"`
	Hosts      []string     `json:"hosts,omitempty"`
	Cause      Cause        `json:"cause,omitempty"`
	ExitStatus int          `json:"exitStatus,omitempty"`
}

// Warning is something that did not stop the run.
type Warning struct {
	Code   problem.Code `json:"code,omitempty"`
	Phase  string       `json:"phase"`
	Host   string       `json:"host,omitempty"`
	Path   string       `json:"path,omitempty"`
	Reason string       `json:"reason,omitempty"`
}

// Encode writes the receipt as JSON.
func (r Receipt) Encode(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}
