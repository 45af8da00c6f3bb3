package bundle

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle/internal/blob"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/values"
	"terraform-provider-cargoship/internal/yamldoc"
)

var (
	overrideNamePattern = regexp.MustCompile(`^[a-z0-9]([a-z0-9.-]{0,200}[a-z0-9])?$`)

	errNoHelm = errors.New("spec.config.charts and spec.config.engine.manifest need the Helm controller of k3s or rke2; " +
		"for upstream, use spec.config.manifests")
)

func chartField(i int) string { return fmt.Sprintf("%s: spec.config.charts[%d]", DefinitionName, i) }

func (d Definition) validateCharts() error {
	config := d.Spec.Config
	if d.Spec.Type == "upstream" && len(config.Charts)+len(config.Engine.Manifest) > 0 {
		return errNoHelm
	}
	var problems []error
	for i, chart := range config.Charts {
		err := chart.validate(chart.File(i))
		if _, overridden := config.Engine.Manifest[chart.Name]; overridden {
			err = fmt.Errorf("name %q is also a key of spec.config.engine.manifest; put those values in the chart's own", chart.Name)
		}
		if slices.ContainsFunc(config.Charts[:i], func(c Chart) bool { return c.Name == chart.Name }) {
			err = fmt.Errorf("name %q is that of an earlier chart", chart.Name)
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("spec.config.charts[%d].%w", i, err))
		}
	}
	return errors.Join(problems...)
}

func (c Chart) validate(tarball DeclaredFile) error {
	switch {
	case cluster.CheckName(c.Name) != nil:
		return fmt.Errorf("name is %q; use up to 63 lower-case letters, digits and hyphens", c.Name)
	case c.TargetNamespace != "" && cluster.CheckName(c.TargetNamespace) != nil:
		return fmt.Errorf("targetNamespace is %q; use up to 63 lower-case letters, digits and hyphens", c.TargetNamespace)
	case c.Shasum != "" && !blob.IsSum(tarball.wantDigest()):
		return fmt.Errorf("shasum %q is not a SHA-256 of 64 hex digits", c.Shasum)
	}
	if _, err := values.ParsePath(c.When); c.When != "" && err != nil {
		return fmt.Errorf("when: %w", err)
	}
	for i, reference := range c.Images {
		if _, err := parseImageName(reference); err != nil {
			return fmt.Errorf("images[%d]: %w", i, err)
		}
	}
	return nil
}

// File is the tarball of the chart at index i. Its Entry is a directory, since builders name the file as they like.
func (c Chart) File(i int) DeclaredFile {
	return DeclaredFile{
		FileSpec: FileSpec{Source: c.Source, Shasum: c.Shasum, ShasumFrom: c.ShasumFrom},
		Field:    fmt.Sprintf("spec.config.charts[%d]", i),
		Entry:    fmt.Sprintf("charts/%d", i),
	}
}

// addCharts finds each chart's tarball, whatever its builder named it.
func (p *Package) addCharts(sorted []Entry) error {
	for i, chart := range p.Definition.Spec.Config.Charts {
		file := chart.File(i)
		found := below(sorted, file.Entry)
		if len(found) != 1 {
			return fmt.Errorf("chart %s needs one tarball in %s, and the package has %d", chart.Name, file.Entry, len(found))
		}
		tarball, err := p.entries.held(found[0].Path)
		if err := errors.Join(err, file.CheckDigest(found[0].Digest)); err != nil {
			return fmt.Errorf("chart %s: %w", chart.Name, err)
		}
		p.tarballs = append(p.tarballs, tarball)
	}
	return nil
}

// override is an entry of engine.manifest, in any of its shapes.
type override struct {
	values  any
	enabled any
	images  any
}

func parseOverride(entry any) override {
	wrapper, _ := entry.(yamldoc.Map)
	inner, isWrapper := wrapper["values"]
	if !isWrapper {
		return override{values: entry, enabled: true}
	}
	o := override{values: inner, enabled: wrapper["enabled"], images: wrapper["images"]}
	if o.enabled == nil {
		o.enabled = true
	}
	return o
}

// enabledImages lists the images of the wrappers that may be enabled, before any rendering.
func (d Definition) enabledImages() []string {
	var images []string
	manifest := d.Spec.Config.Engine.Manifest
	for _, name := range slices.Sorted(maps.Keys(manifest)) {
		o := parseOverride(manifest[name])
		if on, known := values.Bool(o.enabled); on || !known {
			// Render reports a list of the wrong shape.
			listed, _ := textList(o.images)
			images = append(images, listed...)
		}
	}
	return slices.DeleteFunc(images, values.IsTemplate)
}

// PackedImages lists, in order, every image that some values could call for.
func (d Definition) PackedImages() ([]string, error) {
	var (
		images   []string
		problems []error
	)
	manifest := d.Spec.Config.Engine.Manifest
	for _, name := range slices.Sorted(maps.Keys(manifest)) {
		listed, ok := textList(parseOverride(manifest[name]).images)
		if !ok || slices.ContainsFunc(listed, values.IsTemplate) {
			problems = append(problems, fmt.Errorf("spec.config.engine.manifest.%s.images must be a list of references with no templates, "+
				"since they are pulled before any value is known", name))
		}
		images = append(images, listed...)
	}
	return slices.Sorted(slices.Values(d.images(images))), errors.Join(problems...)
}

// images lists what hosts get, each reference once. A chart's images do not
// depend on its when.
func (d Definition) images(ofOverrides []string) []string {
	all := slices.Concat(d.Spec.Config.ImageConfig.Images, ofOverrides)
	for _, chart := range d.Spec.Config.Charts {
		all = append(all, chart.Images...)
	}
	return collection.Unique(all)
}

// disabledCharts reads config.disable, where the engine also splits at commas.
func disabledCharts(config yamldoc.Map) []string {
	listed, _ := textList(config["disable"])
	return strings.FieldsFunc(strings.Join(listed, ","), func(r rune) bool { return r == ',' || r == ' ' })
}
