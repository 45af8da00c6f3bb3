// Package record defines the file that each host keeps about its place in a
// cluster. Progress lives there, so that any run can finish what another began.
package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bom"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
)

const (
	// Dir holds everything of ours on a host that is not the engine's.
	Dir = "/var/lib/cargoship"
	// Path is where the record is kept.
	Path = Dir + "/record.json"
	// Format is the version of the record's layout.
	Format = 1
)

// State is how far a host has come.
type State string

// The states of a host.
const (
	Installing   State = "installing"
	Initialising State = "initialising"
	Joining      State = "joining"
	Joined       State = "joined"
	Removing     State = "removing"
)

// Record is what a host knows about itself.
type Record struct {
	Format      int    `json:"format"`
	ClusterName string `json:"clusterName"`
	ClusterUID  string `json:"clusterUID,omitempty"`
	// Created is set once the cluster's first apply has finished.
	Created bool `json:"created"`
	// Adopted is set when the host's engine was installed by other means, and
	// ClusterAdopted when the cluster was. The probe looks for the second by its line.
	Adopted        bool `json:"adopted,omitempty"`
	ClusterAdopted bool `json:"inherited,omitempty"`

	State          State  `json:"state"`
	NodeName       string `json:"nodeName"`
	PrivateAddress string `json:"privateAddress,omitempty"`
	// SecondAddress is the node's address of the other family, in a dual-stack cluster.
	SecondAddress string       `json:"secondAddress,omitempty"`
	Role          cluster.Role `json:"role"`

	Distro string `json:"distro"`
	// EngineVersion is that of the files installed.
	EngineVersion string `json:"engineVersion,omitempty"`
	// Declared digests the settings that only a package can turn into files.
	Declared string `json:"declared,omitempty"`

	// Fixed are the settings that cannot change while the host is a node.
	Fixed []Setting `json:"fixed,omitempty"`
	// Pending is set while the engine is owed a restart.
	Pending Pending `json:"pending,omitempty"`
	// AwaitsAddOns is set from a wait for the cluster's add-ons that failed until one succeeds.
	AwaitsAddOns bool `json:"awaitsAddOns,omitempty"`
	// AwaitsCharts are the HelmCharts that have changed, until they are seen to be installed.
	AwaitsCharts []cluster.Object `json:"awaitsCharts,omitempty"`

	// Maintenance is the last that the host has begun, or that was stated when it joined.
	Maintenance Maintenance `json:"maintenance,omitzero"`
	// Restore is the one that a controller's data is from, for as long as the configuration states it.
	Restore Restore `json:"restore,omitzero"`

	Files []File `json:"files,omitempty"`
	// Originals are the files of an adopted engine, which an uninstall removes too.
	Originals []string `json:"found,omitempty"`
	// Packages are the OS packages that an uninstall removes, and Method is
	// "apt" or "rpm" if there are any.
	Method   string   `json:"method,omitempty"`
	Packages []string `json:"packages,omitempty"`
	// Directories are the engine's own, wiped when it is uninstalled.
	Directories []string   `json:"directories,omitempty"`
	Manifests   []Manifest `json:"manifests,omitempty"`
	// Volumes are the paths with volume data that a removal leaves.
	Volumes []string `json:"volumes,omitempty"`
	// Prepared are the ways in which the host was prepared, each undone at uninstall.
	Prepared []Preparation `json:"prepared,omitempty"`
}

// Preparation is a task that has changed the host. The probe finds Task by its line.
type Preparation struct {
	Task string `json:"task"`
	// Digest is that of what was asked for; empty until all of it is in place.
	Digest string `json:"digest,omitempty"`
}

// Preparation returns the entry for a task, or nil.
func (r *Record) Preparation(task string) *Preparation {
	if r == nil {
		return nil
	}
	return collection.Find(r.Prepared, func(p Preparation) bool { return p.Task == task })
}

// Maintenance is how far a host has come in one.
type Maintenance struct {
	ID string `json:"id"`
	// Boot is the boot that it has been told to end.
	Boot string `json:"boot,omitempty"`
	Done bool   `json:"done,omitempty"`
}

// Unfinished reports whether it has begun and not ended.
func (m Maintenance) Unfinished() bool { return m.ID != "" && !m.Done }

// Pending is a change that has begun on a joined host.
type Pending string

// The changes that can be pending.
const (
	Restarting Pending = "restart"
	Renewing   Pending = "renew"
	Upgrading  Pending = "upgrade"
)

// Setting is one of the engine's settings. A secret one has a digest for its value.
type Setting struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Secret bool   `json:"secret,omitempty"`
	// Movable is set when a procedure by hand can change it.
	Movable bool `json:"movable,omitempty"`
}

// Kind says what a file is for.
type Kind string

// The kinds of file.
const (
	KindFile     Kind = "file"
	KindEngine   Kind = "engine"
	KindPackage  Kind = "package"
	KindImage    Kind = "image"
	KindConfig   Kind = "config"
	KindManifest Kind = "manifest"
	// KindChart is a file that a controller serves to the Job that installs a chart.
	KindChart Kind = "chart"
)

// File is a file that we placed. The probe finds Kind, Path and Stamp by
// their lines, so their order and spelling are part of the format.
type File struct {
	Kind Kind   `json:"kind"`
	Path string `json:"path"`
	// Source identifies what the file was made from; empty until it is placed.
	Source string `json:"source,omitempty"`
	SHA256 string `json:"sha256,omitempty"`
	// Stamp is the file's size, times and inode when SHA256 was true. While it
	// holds, a plan need not hash the file.
	Stamp string `json:"stamp,omitempty"`
	// Keys are those that we wrote in a file that others may add keys to.
	Keys []string `json:"keys,omitempty"`
	// Original is set when an adopted host had the file before us. It keeps its mode.
	Original bool `json:"found,omitempty"`
	// Secret is set when the file may hold a write-only value.
	Secret bool `json:"secret,omitempty"`
}

// Manifest is a manifest that was applied to the cluster from this host.
type Manifest struct {
	File string `json:"file"`
	// Source is that of the file when it was applied; empty until then.
	Source string `json:"source,omitempty"`
	// Packaged is set when it came from the package, not the configuration.
	Packaged bool `json:"packaged,omitempty"`
	// Objects are deleted when no manifest declares them any more.
	Objects []cluster.Object `json:"objects,omitempty"`
}

// Parse reads a record.
func Parse(data []byte) (*Record, error) {
	var r Record
	if err := json.Unmarshal(bom.Decode(data), &r); err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); restore it, or delete it to have the host judged by what runs on it", Path, err)
	}
	if r.Format != Format {
		return nil, fmt.Errorf("%s has format %d and this provider reads format %d; use the release that wrote it, or a later one", Path, r.Format, Format)
	}
	return &r, nil
}

// Marshal writes the record with one field on each line.
func (r *Record) Marshal() ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	err := enc.Encode(r)
	return buf.Bytes(), err
}

// Clone returns a copy whose lists can be changed.
func (r *Record) Clone() *Record {
	c := *r
	c.Files, c.Packages = slices.Clone(r.Files), slices.Clone(r.Packages)
	c.Directories, c.Manifests = slices.Clone(r.Directories), slices.Clone(r.Manifests)
	c.Prepared = slices.Clone(r.Prepared)
	return &c
}

// File returns the entry for path, or nil. A nil record has no entries.
func (r *Record) File(path string) *File {
	if r == nil {
		return nil
	}
	for i := range r.Files { // by index, since they are large
		if r.Files[i].Path == path {
			return &r.Files[i]
		}
	}
	return nil
}

// Manifest returns the entry for the manifest kept in file, or nil.
func (r *Record) Manifest(file string) *Manifest {
	if r == nil {
		return nil
	}
	return collection.Find(r.Manifests, func(m Manifest) bool { return m.File == file })
}

// IsCreated reports whether there is a record, and of a finished cluster.
func (r *Record) IsCreated() bool { return r != nil && r.Created }

// Wipes reports whether a path lies in one of the directories that an uninstall wipes.
func (r *Record) Wipes(path string) bool {
	return slices.ContainsFunc(r.Directories, func(dir string) bool { return strings.HasPrefix(path, dir+"/") })
}

// Reason says how a file differs from what it should be.
type Reason string

// The reasons, spelled as in cargoship's receipts.
const (
	Missing   Reason = "missing"
	OutOfSync Reason = "out of sync"
	WrongMode Reason = "wrong mode"
	Stale     Reason = "stale"
)
