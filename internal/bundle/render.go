package bundle

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/values"
	"terraform-provider-cargoship/internal/yamldoc"
)

const engineField = DefinitionName + ": spec.config.engine"

// Inputs are what an install gives to a package.
type Inputs struct {
	// Values go over the package's own, and a later one wins.
	Values []yamldoc.Map
	// LoadBalancer is .Cluster.LoadBalancer in templates.
	LoadBalancer string
	// Unchecked lets values through that fail the schema, as stand-ins for secrets may.
	Unchecked bool
}

// Render returns the package as these inputs make it. It does no I/O, and gives
// the same result for the same inputs. The result shares Close with p. Its
// errors and warnings quote no value, but Engine, AddOns and Content may hold any.
func (p *Package) Render(in Inputs) (*Package, error) {
	if p.origin != nil {
		p = p.origin
	}
	rendered := *p
	rendered.origin = p
	if err := rendered.render(in); err != nil {
		return nil, fmt.Errorf("rendering package %s: %w", p.Name, err)
	}
	return &rendered, nil
}

// render replaces fields and never changes what they point to, which the
// original still uses.
func (p *Package) render(in Inputs) (err error) {
	given := values.Merge(in.Values...)
	if len(given) > 0 && !p.takesValues() {
		p.warn("package %s declares no values and has no templates, so the values given have no effect", p.Name)
	}
	merged := values.Merge(append([]yamldoc.Map{p.defaults}, in.Values...)...)
	if p.schema != nil {
		if conformed, err := p.schema.Conform(merged); err == nil {
			merged = conformed
		} else if !in.Unchecked {
			return err
		}
	}
	renderer := values.NewRenderer(merged, in.LoadBalancer)
	if err := p.renderEngine(renderer, merged); err != nil {
		return err
	}
	if err := p.renderFiles(renderer, merged); err != nil {
		return err
	}
	overrideImages, err := p.renderOverrides()
	if err != nil {
		return err
	}
	if err := p.renderCharts(renderer, merged); err != nil {
		return err
	}
	p.Images = p.Definition.images(overrideImages)
	return p.addImages()
}

func (p *Package) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(p.Warnings, warning) {
		p.Warnings = append(p.Warnings, warning)
	}
}

func (p *Package) renderEngine(renderer *values.Renderer, merged yamldoc.Map) error {
	tree, err := renderer.Tree(engineField, p.Engine.sections())
	if err != nil {
		return err
	}
	sections, _ := tree.(yamldoc.Map)
	for i, m := range p.Definition.Spec.Values.Mappings {
		source, target, err := m.parse()
		if value, found := source.Lookup(merged); err == nil && found {
			err = target.Set(sections, value)
		}
		if err != nil {
			return fmt.Errorf("spec.values.mappings[%d] (%s to %s): %w", i, m.Source, m.Target, err)
		}
	}
	p.Engine = Engine{}
	fields := p.Engine.mappings()
	for _, name := range slices.Sorted(maps.Keys(sections)) {
		section, ok := sections[name].(yamldoc.Map)
		switch {
		case fields[name] == nil && name != "kubeadm":
			p.warn("spec.values.mappings set %s, which is not a section of spec.config.engine and has no effect", name)
		case !ok && sections[name] != nil:
			return fmt.Errorf("%s.%s must be a mapping, and spec.values.mappings put something else there", engineField, name)
		case name == "kubeadm":
			if p.Engine.Kubeadm.IgnorePreflightErrors, ok = textList(section[ignorePreflightKey]); !ok {
				return fmt.Errorf("%s.kubeadm.%s must be a list of names", engineField, ignorePreflightKey)
			}
		default:
			*fields[name] = section
		}
	}
	return nil
}

const ignorePreflightKey = "ignorePreflightErrors"

// mappings are the sections that have no fixed shape, by their keys.
func (e *Engine) mappings() map[string]*yamldoc.Map {
	return map[string]*yamldoc.Map{"config": &e.Config, "kubelet": &e.Kubelet, "audit": &e.Audit, "podSecurity": &e.PodSecurity, "manifest": &e.Manifest}
}

// sections is the engine as distro.yaml has it.
func (e *Engine) sections() yamldoc.Map {
	sections := yamldoc.Map{}
	for name, section := range e.mappings() {
		if *section != nil {
			sections[name] = *section
		}
	}
	if names := e.Kubeadm.IgnorePreflightErrors; len(names) > 0 {
		sections["kubeadm"] = yamldoc.Map{ignorePreflightKey: names}
	}
	return sections
}

// textList reads a list of strings, or one string, leaving out empty ones.
func textList(value any) ([]string, bool) {
	var items []any
	switch v := value.(type) {
	case []string:
		return v, true
	case []any:
		items = v
	default:
		items = []any{v}
	}
	var list []string
	for _, item := range items {
		text, ok := item.(string)
		if !ok && item != nil {
			return nil, false
		}
		if text != "" {
			list = append(list, text)
		}
	}
	return list, true
}

func (p *Package) renderFiles(renderer *values.Renderer, merged yamldoc.Map) error {
	all := p.files
	p.files, p.rendered = nil, map[string][]byte{}
	for _, f := range all {
		if when := f.selector.When; when != "" {
			on, err := values.Condition(merged, when)
			if err != nil {
				p.warn("%s is skipped by its selector.when: %v", f.Target, err)
			}
			if !on {
				continue
			}
		}
		if values.IsTemplate(f.template) {
			text, err := renderer.Text(f.Target, f.template)
			if err != nil {
				return err
			}
			data := []byte(text)
			f.Size, f.Digest, f.Rendered = int64(len(data)), digest.Sum(data), true
			p.rendered[f.Digest] = data
		}
		p.files = append(p.files, f)
	}
	// A manifest goes with the file that supplies it.
	p.Manifests = slices.DeleteFunc(slices.Clone(p.Manifests), func(m string) bool { return !p.suppliesControllers(path.Clean(m)) })
	return nil
}

// checkTemplates finds the faults that no values could put right.
func (p *Package) checkTemplates() error {
	renderer := values.NewRenderer(nil, "")
	problems := []error{renderer.CheckTree(engineField, p.Engine.sections())}
	for i, chart := range p.Definition.Spec.Config.Charts {
		problems = append(problems, renderer.CheckTree(chartField(i)+".values", chart.Values))
	}
	for _, f := range p.files {
		if values.IsTemplate(f.template) {
			problems = append(problems, renderer.Check(f.Target, f.template))
		}
	}
	return errors.Join(problems...)
}
