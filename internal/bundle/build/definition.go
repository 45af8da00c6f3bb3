package build

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/values"
	"terraform-provider-cargoship/internal/yamldoc"
)

// readDefinition reads a source distro.yaml and fills in its build section.
func (b *builder) readDefinition(file string) (bundle.Definition, error) {
	var def bundle.Definition
	text, err := readHead(file, yamldoc.MaxSize+1)
	if err != nil {
		return def, fmt.Errorf("%w; give the directory that holds distro.yaml", errors.Unwrap(err))
	}
	raw, err := yamldoc.Parse(text)
	if err = cmp.Or(yamldoc.CheckTyped(text), err); err != nil {
		return def, err
	}
	if err := yamldoc.Decode(text, &def); err != nil {
		return def, err
	}
	for _, field := range unknownFields(raw, reflect.TypeFor[bundle.Definition](), "") {
		b.say("warning: %s is not a field of distro.yaml, and is left out", field)
	}
	def.Build = bundle.Build{}
	if err := b.followActions(&def); err != nil {
		return def, err
	}
	b.inferVersion(&def)
	pinReleases(&def)
	if err := errors.Join(def.Validate(), buildable(def)); err != nil {
		return def, err
	}
	b.warnOfIdleFields(def)

	architectures, err := chooseArchitectures(def.DeclaredArchitectures(), b.opts.Architectures)
	if err != nil {
		return def, err
	}
	def.Build = bundle.Build{
		Architectures: architectures,
		Timestamp:     time.Unix(0, 0).UTC().Format(time.RFC1123Z),
		Version:       def.Metadata.Version,
		Reproducible:  true,
	}
	if len(architectures) == 1 {
		def.Build.Architecture = architectures[0]
	}
	return def, nil
}

var apiServerImage = regexp.MustCompile(`/kube-apiserver:v(\d+\.\d+\.\d+)(?:@|$)`)

// inferVersion gives kubeadm the version of its API server's image, where it states none.
func (b *builder) inferVersion(def *bundle.Definition) {
	for _, image := range def.Spec.Config.ImageConfig.Images {
		if m := apiServerImage.FindStringSubmatch(image); m != nil && def.Spec.Version == "" && def.Spec.Type == "upstream" {
			def.Spec.Version = m[1]
			b.say("spec.version is missing, and is taken from the API server's image: %s", m[1])
		}
	}
}

// buildable refuses what would be missing from the package.
func buildable(d bundle.Definition) error {
	var problems []error
	refuse := func(used bool, format string, args ...any) {
		if used {
			problems = append(problems, fmt.Errorf(format, args...))
		}
	}
	for i, chart := range d.Spec.Config.Charts {
		refuse(chart.Source == "", "spec.config.charts[%d].source is missing; give the path or https:// URL of a .tgz", i)
	}
	_, err := d.PackedImages()
	problems = append(problems, err)
	declared := d.DeclaredArchitectures()
	for _, f := range d.Files() {
		refuse(f.Source == "", "%s.source is missing; give a path or an https:// URL", f.Field)
		refuse(f.Engine && f.Selector.Package == "", "%s has no selector.package, so no host would get it; use binary, apt or rpm", f.Field)
		_, err := values.ParsePath(f.Selector.When)
		refuse(f.Selector.When != "" && err != nil, "%s.selector.when: %w", f.Field, err)
		for _, arch := range f.Selector.Arch {
			refuse(len(declared) > 0 && !slices.Contains(declared, arch), "%s.selector.arch has %s, which metadata.architectures lacks", f.Field, arch)
		}
	}
	return errors.Join(problems...)
}

func (b *builder) warnOfIdleFields(def bundle.Definition) {
	if asked := def.Spec.Config.ImageConfig.Compression; asked != "" && asked != def.ImageCompression() {
		b.say("warning: spec.config.imageConfig.compression has no effect with kubeadm, whose hosts get plain archives")
	}
	for _, f := range def.Files() {
		if f.Perm+f.User+f.Group+f.Data != "" || len(f.Symlinks)+len(f.Selector.Roles) > 0 {
			b.say("warning: %s: perm, user, group, symlinks, data and selector.roles have no effect", f.Field)
		}
	}
}

func chooseArchitectures(declared, requested []string) ([]string, error) {
	allowed := declared
	if len(allowed) == 0 {
		allowed = bundle.KnownArchitectures
	}
	switch {
	case len(requested) > 0:
	case len(declared) > 0:
		requested = declared
	default:
		requested = []string{runtime.GOARCH}
	}
	for _, arch := range requested {
		if !slices.Contains(allowed, arch) {
			return nil, fmt.Errorf("cannot build for %q: the definition allows %s", arch, strings.Join(allowed, ", "))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(requested))), nil
}

// unknownFields lists the keys that decoding into t drops. The format lets
// them pass, so a misspelt one would otherwise vanish without a word.
func unknownFields(value any, t reflect.Type, at string) []string {
	var unknown []string
	switch v := value.(type) {
	case []any:
		for i := 0; i < len(v) && t.Kind() == reflect.Slice; i++ {
			unknown = append(unknown, unknownFields(v[i], t.Elem(), fmt.Sprintf("%s[%d]", at, i))...)
		}
	case yamldoc.Map:
		if t.Kind() != reflect.Struct {
			return nil
		}
		known := map[string]reflect.Type{}
		for field := range t.Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			known[key] = field.Type
		}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			field := strings.TrimPrefix(at+"."+key, ".")
			if known[key] != nil {
				unknown = append(unknown, unknownFields(v[key], known[key], field)...)
			} else if !strings.HasPrefix(key, "x-") {
				unknown = append(unknown, field)
			}
		}
	}
	return unknown
}
