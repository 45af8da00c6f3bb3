package bundle

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/values"
	"terraform-provider-cargoship/internal/yamldoc"
)

// readDefinition reads a source distro.yaml and fills in its build section.
func (b *builder) readDefinition(source string) (Definition, error) {
	var def Definition
	file, err := os.Open(source)
	if err != nil {
		return def, fmt.Errorf("%w; give the directory that holds distro.yaml", errors.Unwrap(err))
	}
	text, err := io.ReadAll(io.LimitReader(file, yamldoc.MaxSize+1))
	if err := errors.Join(err, file.Close()); err != nil {
		return def, err
	}
	raw, err := yamldoc.Parse(text)
	if err != nil {
		return def, err
	}
	if err := yamldoc.Decode(text, &def); err != nil {
		return def, err
	}
	for _, field := range unknownFields(raw, reflect.TypeFor[Definition](), "") {
		b.say("warning: %s is not a field of distro.yaml, and is left out", field)
	}
	def.Build = Build{}
	if err := errors.Join(def.validate(), def.buildable()); err != nil {
		return def, err
	}
	b.warnOfIdleFields(def)

	architectures, err := chooseArchitectures(def.declaredArchitectures(), b.opts.Architectures)
	if err != nil {
		return def, err
	}
	def.APIVersion, def.Kind = currentAPIVersion, currentKind
	def.Build = Build{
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

// buildable refuses what would be missing from the package.
func (d Definition) buildable() error {
	var problems []error
	refuse := func(used bool, format string, args ...any) {
		if used {
			problems = append(problems, fmt.Errorf(format, args...))
		}
	}
	refuse(len(d.Spec.Actions) > 0, "spec.actions are not run by this builder; run the commands first, and remove the section")
	for i, chart := range d.Spec.Config.Charts {
		refuse(chart.Source == "", "spec.config.charts[%d].source is missing; give the path or https:// URL of a .tgz", i)
	}
	for _, name := range slices.Sorted(maps.Keys(d.Spec.Config.Engine.Manifest)) {
		images, ok := textList(parseOverride(d.Spec.Config.Engine.Manifest[name]).images)
		refuse(!ok || slices.ContainsFunc(images, values.IsTemplate),
			"spec.config.engine.manifest.%s.images must be a list of references with no templates, since they are pulled before any value is known", name)
	}
	declared := d.declaredArchitectures()
	for _, f := range d.files() {
		refuse(f.Source == "", "%s.source is missing; give a path or an https:// URL", f.field)
		refuse(f.engine && f.Selector.Package == "", "%s has no selector.package, so no host would get it; use binary, apt or rpm", f.field)
		_, err := values.ParsePath(f.Selector.When)
		refuse(f.Selector.When != "" && err != nil, "%s.selector.when: %w", f.field, err)
		for _, arch := range f.Selector.Arch {
			refuse(len(declared) > 0 && !slices.Contains(declared, arch), "%s.selector.arch has %s, which metadata.architectures lacks", f.field, arch)
		}
	}
	return errors.Join(problems...)
}

func (b *builder) warnOfIdleFields(def Definition) {
	if asked := def.Spec.Config.ImageConfig.Compression; asked != "" && asked != def.imageCompression() {
		b.say("warning: spec.config.imageConfig.compression has no effect with kubeadm, whose hosts get plain archives")
	}
	for _, f := range def.files() {
		if f.Perm+f.User+f.Group+f.Data != "" || len(f.Symlinks)+len(f.Selector.Roles) > 0 {
			b.say("warning: %s: perm, user, group, symlinks, data and selector.roles have no effect", f.field)
		}
	}
}

func chooseArchitectures(declared, requested []string) ([]string, error) {
	allowed := declared
	if len(allowed) == 0 {
		allowed = knownArchitectures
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
	return listOrScalar(requested, ""), nil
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
