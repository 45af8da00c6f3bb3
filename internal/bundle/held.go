package bundle

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// Limits on what Render reads: values files, the schema, templates and charts.
const (
	maxRenderInput  = 16 << 20
	maxRenderInputs = 64 << 20
)

// renderInputs lists the entries whose content Render needs, by index.
func (d Definition) renderInputs(entries []Entry) ([]int, error) {
	wanted := map[string]bool{}
	for _, name := range d.Spec.Values.paths() {
		wanted[path.Clean(name)] = true
	}
	for _, f := range d.files() {
		wanted[f.entry] = (bool(f.Template) || configuresEngine(f.Target)) && f.reaches(d.architectures())
	}
	for i := range d.Spec.Config.Charts {
		wanted[chartDir(i)] = true
	}
	var (
		indexes []int
		total   int64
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
			return nil, fmt.Errorf("%s is over the limit of %d MiB for a values file, schema, template or chart", e.Path, maxRenderInput>>20)
		}
		if total += e.Size; total > maxRenderInputs {
			return nil, fmt.Errorf("%s takes the package over the limit of %d MiB of values, templates and charts", e.Path, maxRenderInputs>>20)
		}
		indexes = append(indexes, i)
	}
	return indexes, nil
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

var errAllHeld = errors.New("every wanted entry has been read")

// scanForRender is scan, with the content that Render needs. That takes a
// second pass, because distro.yaml may come after the files it calls templates.
func scanForRender(ctx context.Context, archive io.ReadSeeker) ([]Entry, error) {
	entries, err := scan(ctx, archive)
	if err != nil {
		return nil, err
	}
	definition := slices.IndexFunc(entries, func(e Entry) bool { return e.Path == definitionName })
	if definition < 0 {
		return entries, nil
	}
	def, err := parseBuilt(entries[definition].Data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", definitionName, err)
	}
	indexes, err := def.renderInputs(entries)
	if err != nil || len(indexes) == 0 {
		return entries, err
	}
	wanted := make(map[string]*Entry, len(indexes))
	for _, i := range indexes {
		wanted[entries[i].Path] = &entries[i]
	}
	if _, err := archive.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	err = walkArchive(ctx, archive, func(name string, _ int64, content io.Reader) error {
		if wanted[name] == nil {
			_, err := io.Copy(io.Discard, content)
			return err
		}
		if err := wanted[name].hold(ctx, content); err != nil {
			return err
		}
		if delete(wanted, name); len(wanted) == 0 {
			return errAllHeld
		}
		return nil
	})
	if errors.Is(err, errAllHeld) {
		err = nil
	}
	return entries, err
}

// hold reads the content of an entry that has been hashed.
func (e *Entry) hold(ctx context.Context, content io.Reader) error {
	var data bytes.Buffer
	_, digest, err := copyHashed(ctx, &data, io.LimitReader(content, e.Size+1))
	if err == nil && digest != e.Digest {
		return fmt.Errorf("%s changed while it was being read", e.Path)
	}
	e.Data = data.Bytes()
	return err
}

// held returns the content of an entry that Render needs.
func (l layout) held(name string) ([]byte, error) {
	switch e, ok := l[name]; {
	case !ok:
		return nil, fmt.Errorf("%s is missing from the package", name)
	case int64(len(e.Data)) != e.Size:
		return nil, fmt.Errorf("the content of %s was not read with the package", name)
	default:
		return e.Data, nil
	}
}

// serve gives out content that Render made, until the package is closed.
func (s *store) serve(data []byte) (io.ReadCloser, error) {
	s.working.RLock()
	defer s.working.RUnlock()
	if s.closed {
		return nil, errClosed
	}
	return io.NopCloser(bytes.NewReader(data)), nil
}
