package build

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"path/filepath"

	"terraform-provider-cargoship/internal/bundle"
)

// stageValues packs the values files and the schema, and returns the section
// with their paths in the archive.
func (b *builder) stageValues(ctx context.Context, declared bundle.Values) (bundle.Values, error) {
	stage := func(entry, source string) error {
		b.say("values %s", source)
		if err := b.stageLocal(ctx, entry, filepath.Join(b.opts.Dir, filepath.FromSlash(source)), false); err != nil {
			return fmt.Errorf("spec.values (%s): %w", source, err)
		}
		return nil
	}
	packed := bundle.Values{Mappings: declared.Mappings}
	for i, source := range declared.Files {
		packed.Files = append(packed.Files, fmt.Sprintf("values/%d-%s", i, path.Base(source)))
		if err := stage(packed.Files[i], source); err != nil {
			return packed, err
		}
	}
	if declared.Schema == "" {
		return packed, nil
	}
	packed.Schema = "values/values.schema.json"
	return packed, stage(packed.Schema, declared.Schema)
}

// holdRenderInputs reads into memory what a reader of the package will.
func (b *builder) holdRenderInputs(ctx context.Context, def bundle.Definition) error {
	inputs, err := def.RenderInputs(b.entries())
	if err != nil {
		return err
	}
	for _, input := range inputs {
		var data bytes.Buffer
		e := b.staged[input.Path]
		if err := e.copy(ctx, &data); err != nil {
			return err
		}
		e.Data = data.Bytes()
		b.staged[e.Path] = e
	}
	return nil
}
