package bundle

import (
	"fmt"
	"path"
	"strings"

	"github.com/dustin/go-humanize"
)

// Limits on what Render reads: values files, the schema, templates and charts.
const (
	maxRenderInput  = 16 << 20
	maxRenderInputs = 64 << 20
)

// RenderInputs points at the entries whose content Render needs.
func (d Definition) RenderInputs(entries []Entry) ([]*Entry, error) {
	wanted := map[string]bool{}
	for _, name := range d.Spec.Values.paths() {
		wanted[path.Clean(name)] = true
	}
	for _, f := range d.PackedFiles() {
		wanted[f.Entry] = bool(f.Template) || configuresEngine(f.Target)
	}
	for i, chart := range d.Spec.Config.Charts {
		wanted[chart.File(i).Entry] = true
	}
	var (
		inputs []*Entry
		total  int64
	)
	for i, e := range entries {
		name := e.Path
		for !wanted[name] && strings.Contains(name, "/") {
			name = name[:strings.LastIndex(name, "/")]
		}
		if !wanted[name] {
			continue
		}
		if e.Size > maxRenderInput {
			return nil, fmt.Errorf("%s is over the limit of %s for a values file, schema, template or chart", e.Path, humanize.IBytes(maxRenderInput))
		}
		if total += e.Size; total > maxRenderInputs {
			return nil, fmt.Errorf("%s takes the package over the limit of %s of values, templates and charts", e.Path, humanize.IBytes(maxRenderInputs))
		}
		inputs = append(inputs, &entries[i])
	}
	return inputs, nil
}

// renderInputs is RenderInputs by the definition that is among the entries.
func renderInputs(entries []Entry) ([]*Entry, error) {
	def, err := layoutOf(entries).definition()
	if err != nil {
		return nil, err
	}
	return def.RenderInputs(entries)
}

// configuresEngine reports whether k3s or RKE2 takes its keys from a file, which a plan must then judge.
func configuresEngine(target string) bool {
	return strings.HasPrefix(target, "/etc/rancher/") && strings.Contains(target, "/config.yaml")
}

// Held is the content of a file that is in memory, and otherwise nil. That of
// a template is, and of the engine's configuration.
func (p *Package) Held(f File) []byte {
	if data, ok := p.rendered[f.Digest]; ok {
		return data
	}
	return p.store.entries[f.Digest].Data
}
