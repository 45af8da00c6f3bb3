package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/values"
	"terraform-provider-cargoship/internal/yamldoc"
)

// DefaultValues returns a copy of the package's values files, merged in order.
func (p *Package) DefaultValues() yamldoc.Map { return values.Merge(p.defaults) }

func (v Values) paths() []string {
	if v.Schema == "" {
		return v.Files
	}
	return append(slices.Clone(v.Files), v.Schema)
}

func (v Values) validate() error {
	var problems []error
	for _, name := range v.paths() {
		if !fs.ValidPath(path.Clean(name)) || name == "" || strings.ContainsAny(name, `:\`) {
			problems = append(problems, fmt.Errorf("spec.values names %q; use a relative path with forward slashes that stays beside or below distro.yaml",
				WithoutCredentials(name)))
		}
	}
	for i, m := range v.Mappings {
		if _, _, err := m.parse(); err != nil {
			problems = append(problems, fmt.Errorf("spec.values.mappings[%d]: %w", i, err))
		}
	}
	return errors.Join(problems...)
}

func (m Mapping) parse() (source, target values.Path, err error) {
	source, errSource := values.ParsePath(m.Source)
	target, errTarget := values.ParsePath(m.Target)
	return source, target, errors.Join(errSource, errTarget)
}

// addValues reads the values files and the schema.
func (p *Package) addValues() error {
	declared := p.Definition.Spec.Values
	for _, name := range declared.Files {
		data, err := p.entries.held(path.Clean(name))
		if err != nil {
			return err
		}
		layer, err := yamldoc.Parse(data)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		p.defaults = values.Merge(p.defaults, layer)
	}
	if declared.Schema == "" {
		return nil
	}
	data, err := p.entries.held(path.Clean(declared.Schema))
	if err != nil {
		return err
	}
	if p.schema, err = values.ParseSchema(data); err != nil {
		return fmt.Errorf("%s: %w", declared.Schema, err)
	}
	return nil
}

// takesValues reports whether a value could change anything.
func (p *Package) takesValues() bool {
	spec := p.Definition.Spec
	return len(spec.Values.paths())+len(spec.Values.Mappings) > 0 ||
		hasTemplate(spec.Config.Engine.sections()) ||
		slices.ContainsFunc(spec.Config.Charts, func(c Chart) bool { return c.When != "" || hasTemplate(c.Values) }) ||
		slices.ContainsFunc(p.files, func(f packagedFile) bool { return f.selector.When != "" || values.IsTemplate(f.template) })
}

// hasTemplate looks for an action in any key or string of a YAML value.
func hasTemplate(value any) bool {
	// Printing maps and lists adds no brace.
	return values.IsTemplate(fmt.Sprint(value))
}
