package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"terraform-provider-cargoship/internal/bundle/internal/blob"
	"terraform-provider-cargoship/internal/yamldoc"
)

const (
	currentAPIVersion = "colonel-byte.dev/v1alpha1"
	olderAPIVersion   = "zarf.dev/v1alpha1"
	currentKind       = "Distro"
	olderKind         = "ZarfDistro"
)

var (
	namePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`)

	// KnownArchitectures are those that a package can be for.
	KnownArchitectures = []string{"amd64", "arm64", "riscv64"}
)

// parseBuilt reads the distro.yaml of an archive, which may hold one document
// for each apiVersion.
func parseBuilt(data []byte) (Definition, error) {
	docs, err := yamldoc.Documents(data)
	if err != nil {
		return Definition{}, err
	}
	byVersion := map[string]yamldoc.Document{}
	var versions []string
	for _, doc := range docs {
		var head struct {
			APIVersion string `yaml:"apiVersion"`
		}
		if err := doc.Decode(&head); err != nil {
			return Definition{}, err
		}
		head.APIVersion = cmp.Or(head.APIVersion, olderAPIVersion)
		if _, twice := byVersion[head.APIVersion]; twice {
			return Definition{}, fmt.Errorf("two documents have apiVersion %s", head.APIVersion)
		}
		byVersion[head.APIVersion] = doc
		versions = append(versions, head.APIVersion)
	}
	for _, version := range []string{currentAPIVersion, olderAPIVersion} {
		if doc, ok := byVersion[version]; ok {
			var def Definition
			err := doc.Decode(&def)
			return def, err
		}
	}
	return Definition{}, fmt.Errorf("no document has apiVersion %s (found %q); the package may need a newer provider", currentAPIVersion, versions)
}

// Validate names every field that is wrong.
func (d Definition) Validate() error {
	var problems []error
	bad := func(format string, args ...any) { problems = append(problems, fmt.Errorf(format, args...)) }

	if !slices.Contains([]string{"", currentAPIVersion, olderAPIVersion}, d.APIVersion) {
		bad("apiVersion is %q; use %s", d.APIVersion, currentAPIVersion)
	}
	if !slices.Contains([]string{"", currentKind, olderKind}, d.Kind) {
		bad("kind is %q; use %s", d.Kind, currentKind)
	}
	if !namePattern.MatchString(d.Metadata.Name) {
		bad("metadata.name is %q; use lower-case letters, digits and hyphens", d.Metadata.Name)
	}
	if v := d.Metadata.Version; v == ".." || strings.ContainsAny(v, `/\`) || hasControl(v) {
		bad("metadata.version %q cannot be part of a file name", v)
	}
	if !slices.Contains([]string{"k3s", "rke2", "upstream"}, d.Spec.Type) {
		bad("spec.type is %q; use k3s, rke2 or upstream", d.Spec.Type)
	}
	if d.Spec.Version == "" {
		bad("spec.version is missing; give the version of the engine, such as 1.34.3")
	}
	for _, arch := range slices.Concat(d.DeclaredArchitectures(), d.Architectures()) {
		if !slices.Contains(KnownArchitectures, arch) {
			bad("architecture %q is unknown; use %s", arch, strings.Join(KnownArchitectures, ", "))
			break
		}
	}
	images := d.Spec.Config.ImageConfig
	if imageExtensions[images.Compression] == "" {
		bad("spec.config.imageConfig.compression is %q; use none, gz or zstd", images.Compression)
	}
	if images.Path != "" && !isHostPath(images.Path) {
		bad("spec.config.imageConfig.path %q must be an absolute path with no \"..\" in it", images.Path)
	}
	for i, reference := range images.Images {
		if _, err := parseImageName(reference); err != nil {
			bad("spec.config.imageConfig.images[%d]: %w", i, err)
		}
	}
	for _, file := range d.Files() {
		if err := file.validate(); err != nil {
			bad("%s.%w", file.Field, err)
		}
	}
	return errors.Join(append(problems, d.Spec.Config.OS.validate(), d.Spec.Values.validate(), d.validateCharts())...)
}

func (f DeclaredFile) validate() error {
	switch s := f.Selector; {
	case !isHostPath(f.Target):
		return fmt.Errorf("target %q must be an absolute path with no \"..\" in it", f.Target)
	case f.Shasum != "" && !blob.IsSum(f.wantDigest()):
		return fmt.Errorf("shasum %q is not a SHA-256 of 64 hex digits", f.Shasum)
	case !slices.Contains([]Method{"", MethodBinary, MethodApt, MethodRPM}, s.Package):
		return fmt.Errorf("selector.package is %q; use binary, apt or rpm", s.Package)
	case s.Profile != "" && s.Profile != s.Profile.Base():
		return fmt.Errorf("selector.profile is %q; use controller or worker", s.Profile)
	}
	for _, arch := range f.Selector.Arch {
		if !slices.Contains(KnownArchitectures, arch) {
			return fmt.Errorf("selector.arch has %q; use %s", arch, strings.Join(KnownArchitectures, ", "))
		}
	}
	return nil
}

func isHostPath(p string) bool {
	return path.IsAbs(p) && path.Clean(p) != "/" && !slices.Contains(strings.Split(p, "/"), "..") && !hasControl(p)
}

func hasControl(s string) bool { return strings.ContainsFunc(s, unicode.IsControl) }

// DeclaredArchitectures are those that the definition allows.
func (d Definition) DeclaredArchitectures() []string {
	return listOrScalar(d.Metadata.Architectures, d.Metadata.Architecture)
}

// Architectures is what the package was built for.
func (d Definition) Architectures() []string {
	if built := listOrScalar(d.Build.Architectures, d.Build.Architecture); len(built) > 0 {
		return built
	}
	return d.DeclaredArchitectures()
}

func listOrScalar(list []string, scalar string) []string {
	if len(list) == 0 && scalar != "" {
		return []string{scalar}
	}
	return slices.Compact(slices.Sorted(slices.Values(list)))
}
