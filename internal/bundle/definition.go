package bundle

import (
	"fmt"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Definition is distro.yaml.
type Definition struct {
	APIVersion string   `yaml:"apiVersion,omitempty"`
	Kind       string   `yaml:"kind"`
	Metadata   Metadata `yaml:"metadata"`
	Build      Build    `yaml:"build,omitempty"`
	Spec       Spec     `yaml:"spec"`
}

// Metadata names and describes a package.
type Metadata struct {
	Name          string   `yaml:"name"`
	Version       string   `yaml:"version,omitempty"`
	Architecture  string   `yaml:"architecture,omitempty"`
	Architectures []string `yaml:"architectures,omitempty"`
	Uncompressed  Flag     `yaml:"uncompressed,omitempty"`
	Description   string   `yaml:"description,omitempty"`
	URL           string   `yaml:"url,omitempty"`
	// The format spells this key without its u.
	Authors           string            `yaml:"athors,omitempty"`
	Documentation     string            `yaml:"documentation,omitempty"`
	Source            string            `yaml:"source,omitempty"`
	Vendor            string            `yaml:"vendor,omitempty"`
	Annotations       map[string]string `yaml:"annotations,omitempty"`
	AggregateChecksum string            `yaml:"aggregateChecksum,omitempty"`
}

// Build is what the builder says about its work.
type Build struct {
	Architecture      string            `yaml:"architecture,omitempty"`
	Architectures     []string          `yaml:"architectures,omitempty"`
	Timestamp         string            `yaml:"timestamp,omitempty"`
	Version           string            `yaml:"version,omitempty"`
	Reproducible      Flag              `yaml:"reproducible,omitempty"`
	RegistryOverrides map[string]string `yaml:"registryOverrides,omitempty"`
	FileOverrides     map[string]string `yaml:"fileOverrides,omitempty"`
	FileSources       []FileSource      `yaml:"fileSources,omitempty"`
	Signed            Flag              `yaml:"signed,omitempty"`
	ProvenanceFiles   []string          `yaml:"provenanceFiles,omitempty"`
}

// FileSource notes a download that the build took from a mirror.
type FileSource struct {
	Path     string `yaml:"path,omitempty"`
	Declared string `yaml:"declared,omitempty"`
	Resolved string `yaml:"resolved,omitempty"`
	Override string `yaml:"override,omitempty"`
	Shasum   string `yaml:"shasum,omitempty"`
}

// Spec is the engine and everything that goes onto hosts with it.
type Spec struct {
	Type    string `yaml:"type"`
	Version string `yaml:"version"`
	// Actions are commands for the builder; an installer has no use for them.
	Actions yamldoc.Map `yaml:"actions,omitempty"`
	Values  Values      `yaml:"values,omitempty"`
	Config  Config      `yaml:"config"`
}

// Values are the settings that a package leaves to whoever installs it.
type Values struct {
	Files    []string  `yaml:"files,omitempty"`
	Schema   string    `yaml:"schema,omitempty"`
	Mappings []Mapping `yaml:"mappings,omitempty"`
}

// Mapping copies a value into the engine sections.
type Mapping struct {
	Source string `yaml:"source"`
	Target string `yaml:"target"`
}

// Config is spec.config.
type Config struct {
	Files       []FileSpec  `yaml:"files,omitempty"`
	Engine      Engine      `yaml:"engine,omitempty"`
	Charts      []Chart     `yaml:"charts,omitempty"`
	Manifests   []string    `yaml:"manifests,omitempty"`
	ImageConfig ImageConfig `yaml:"imageConfig,omitempty"`
	OS          OS          `yaml:"os,omitempty"`
}

// Engine holds the sections that configure the engine.
type Engine struct {
	Config      yamldoc.Map `yaml:"config,omitempty"`
	Kubelet     yamldoc.Map `yaml:"kubelet,omitempty"`
	Kubeadm     Kubeadm     `yaml:"kubeadm,omitempty"`
	Audit       yamldoc.Map `yaml:"audit,omitempty"`
	PodSecurity yamldoc.Map `yaml:"podSecurity,omitempty"`
	Manifest    yamldoc.Map `yaml:"manifest,omitempty"`
}

// Kubeadm holds settings for running kubeadm itself.
type Kubeadm struct {
	IgnorePreflightErrors []string `yaml:"ignorePreflightErrors,omitempty"`
}

// Chart is a Helm chart that the package carries.
type Chart struct {
	Name            string `yaml:"name"`
	Source          string `yaml:"source"`
	Version         string `yaml:"version,omitempty"`
	Shasum          string `yaml:"shasum,omitempty"`
	ShasumFrom      string `yaml:"shasumFrom,omitempty"`
	TargetNamespace string `yaml:"targetNamespace,omitempty"`
	CreateNamespace Flag   `yaml:"createNamespace,omitempty"`
	Bootstrap       Flag   `yaml:"bootstrap,omitempty"`
	// Values is YAML text or a mapping.
	Values any      `yaml:"values,omitempty"`
	Images []string `yaml:"images,omitempty"`
	When   string   `yaml:"when,omitempty"`
}

// ImageConfig says which images hosts get, where, and how compressed.
type ImageConfig struct {
	Images      []string `yaml:"images,omitempty"`
	Path        string   `yaml:"path,omitempty"`
	Compression string   `yaml:"compression,omitempty"`
}

// OS holds the engine's own files and the host settings it needs.
type OS struct {
	Files     []FileSpec        `yaml:"files,omitempty"`
	Sysctl    map[string]string `yaml:"sysctl,omitempty"`
	Kernel    []string          `yaml:"kernel,omitempty"`
	Env       map[string]string `yaml:"env,omitempty"`
	Fapolicyd string            `yaml:"fapolicyd,omitempty"`
	SELinux   SELinux           `yaml:"selinux,omitempty"`
}

// SELinux is the policy that a package adds.
type SELinux struct {
	Modules      []SELinuxModule  `yaml:"modules,omitempty"`
	Booleans     map[string]Flag  `yaml:"booleans,omitempty"`
	FileContexts []SELinuxContext `yaml:"fileContexts,omitempty"`
}

// SELinuxModule is a policy module in CIL.
type SELinuxModule struct {
	Name     string `yaml:"name"`
	CIL      string `yaml:"cil"`
	Priority Number `yaml:"priority,omitempty"`
}

// SELinuxContext labels the paths that match a pattern.
type SELinuxContext struct {
	Path     string `yaml:"path"`
	Type     string `yaml:"type"`
	FileType string `yaml:"fileType,omitempty"`
}

// FileSpec is an entry of spec.config.files or spec.config.os.files.
type FileSpec struct {
	Name        string   `yaml:"name,omitempty"`
	Source      string   `yaml:"source"`
	ExtractPath string   `yaml:"extractPath,omitempty"`
	Target      string   `yaml:"target"`
	Shasum      string   `yaml:"shasum,omitempty"`
	Executable  Flag     `yaml:"executable,omitempty"`
	Template    Flag     `yaml:"template,omitempty"`
	IsDirectory Flag     `yaml:"isDirectory,omitempty"`
	Selector    Selector `yaml:"selector,omitempty"`

	// ShasumFrom is the URL or path of a checksum file that lists Source itself,
	// even where Shasum is of the file extracted from it.
	ShasumFrom string `yaml:"shasumFrom,omitempty"`

	// The format has these fields and gives them no effect.
	Perm     string   `yaml:"perm,omitempty"`
	User     string   `yaml:"user,omitempty"`
	Group    string   `yaml:"group,omitempty"`
	Symlinks []string `yaml:"symlinks,omitempty"`
	Data     string   `yaml:"data,omitempty"`
}

// Selector narrows the hosts that get a file.
type Selector struct {
	Package Method `yaml:"package,omitempty"`
	// Profile matches the host's role, in spite of its name.
	Profile cluster.Role `yaml:"profile,omitempty"`
	Arch    []string     `yaml:"arch,omitempty"`
	When    string       `yaml:"when,omitempty"`
	Roles   []string     `yaml:"roles,omitempty"`
}

// Flag is a boolean that may be written in quotes.
type Flag bool

// UnmarshalYAML implements yaml.Unmarshaler.
func (f *Flag) UnmarshalYAML(n *yaml.Node) error {
	switch strings.ToLower(n.Value) {
	case "true", "yes", "on":
		*f = true
	case "false", "no", "off":
		*f = false
	default:
		return fmt.Errorf("line %d: expected true or false, found %q", n.Line, n.Value)
	}
	return nil
}

// Number is an integer that may be written in quotes.
type Number int

// UnmarshalYAML implements yaml.Unmarshaler.
func (i *Number) UnmarshalYAML(n *yaml.Node) error {
	value, err := strconv.Atoi(n.Value)
	if err != nil {
		return fmt.Errorf("line %d: expected a whole number, found %q", n.Line, n.Value)
	}
	*i = Number(value)
	return nil
}
