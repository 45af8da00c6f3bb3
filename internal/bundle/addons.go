package bundle

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/values"
	"terraform-provider-cargoship/internal/yamldoc"
)

// AddOn is an object for the Helm controller of k3s or RKE2, in kube-system.
type AddOn struct {
	Chart string
	// Override is true of a HelmChartConfig, and false of a HelmChart.
	Override bool
	// Values are YAML text.
	Values string

	// The rest is a HelmChart's.

	Tarball                    []byte
	TargetNamespace            string
	Bootstrap, CreateNamespace bool
}

func (p *Package) addAddOn(addOn AddOn, helmValues any) (err error) {
	if addOn.Values, err = valuesContent(helmValues); err == nil {
		p.AddOns = append(p.AddOns, addOn)
	}
	return err
}

func valuesContent(helmValues any) (string, error) {
	switch v := helmValues.(type) {
	case nil:
		return "", nil
	case yamldoc.Map:
		if len(v) == 0 {
			return "", nil
		}
		text, err := yamldoc.Marshal(v)
		return strings.TrimPrefix(string(text), "---\n"), err
	case string:
		const invalid = "the Helm values are not a valid YAML mapping once rendered"
		_, err := yamldoc.ParseAll([]byte(v))
		if err == nil {
			return v, nil
		}
		// The rest of the parser's message may quote a value.
		if e, _ := errors.AsType[yamldoc.Error](err); e.Line > 0 {
			return "", fmt.Errorf("%s, at line %d", invalid, e.Line)
		}
		return "", errors.New(invalid)
	}
	return "", errors.New("the Helm values must be a mapping, or YAML text")
}

// renderOverrides adds a HelmChartConfig for each entry of the rendered
// engine.manifest, and returns the images of those that are enabled.
func (p *Package) renderOverrides() ([]string, error) {
	if p.Distro == "upstream" && len(p.Engine.Manifest) > 0 {
		return nil, errNoHelm
	}
	var images []string
	for _, name := range slices.Sorted(maps.Keys(p.Engine.Manifest)) {
		if !overrideNamePattern.MatchString(name) {
			return nil, fmt.Errorf("%s.manifest has a key that is not a chart's name; use lower-case letters, digits and hyphens", engineField)
		}
		listed, err := p.renderOverride(name, parseOverride(p.Engine.Manifest[name]))
		if err != nil {
			return nil, fmt.Errorf("%s.manifest.%s: %w", engineField, name, err)
		}
		images = append(images, listed...)
	}
	return images, nil
}

func (p *Package) renderOverride(name string, o override) ([]string, error) {
	enabled, ok := values.Bool(o.enabled)
	if !ok {
		return nil, errors.New("enabled must be true or false")
	}
	if !enabled {
		return nil, nil
	}
	images, ok := textList(o.images)
	if !ok {
		return nil, errors.New("images must be a list of image references")
	}
	for i, reference := range images {
		// By position, since the reference may have come from a value.
		if !p.entries.hasImage(reference) {
			return nil, fmt.Errorf("images[%d] is not an image that the package carries", i)
		}
	}
	if slices.ContainsFunc(p.Definition.Spec.Config.Charts, func(c Chart) bool { return c.Name == name }) {
		return nil, errors.New("spec.config.charts has a chart of the same name")
	}
	if slices.Contains(disabledCharts(p.Engine.Config), name) {
		return images, nil
	}
	return images, p.addAddOn(AddOn{Chart: name, Override: true}, o.values)
}

func (p *Package) renderCharts(renderer *values.Renderer, merged yamldoc.Map) error {
	for i, chart := range p.Definition.Spec.Config.Charts {
		if chart.When != "" {
			// Skipping a chart uninstalls it, which a misspelt value must not do.
			on, err := values.Condition(merged, chart.When)
			if err != nil {
				return fmt.Errorf("%s.when: %w", chartField(i), err)
			}
			if !on {
				continue
			}
		}
		helmValues, err := renderer.Tree(chartField(i)+".values", chart.Values)
		if err != nil {
			return err
		}
		addOn := AddOn{
			Chart: chart.Name, Tarball: p.tarballs[i],
			TargetNamespace: chart.TargetNamespace, Bootstrap: bool(chart.Bootstrap), CreateNamespace: bool(chart.CreateNamespace),
		}
		if err := p.addAddOn(addOn, helmValues); err != nil {
			return fmt.Errorf("%s.values: %w", chartField(i), err)
		}
	}
	return nil
}
