package build

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/internal/blob"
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

func (b *builder) stageChart(ctx context.Context, i int, chart bundle.Chart) error {
	b.say("chart %s", chart.Name)
	f := chart.File(i)
	local, err := b.fetch(ctx, f)
	if err != nil {
		return err
	}
	if info, err := os.Stat(local); err == nil && info.IsDir() {
		return errors.New("the source is a directory; give the .tgz that `helm package` makes of it")
	}
	entry := f.Entry + "/" + tarballName(chart)
	if err := b.stageLocal(ctx, entry, local, false); err != nil {
		return err
	}
	b.sayTrusted(f, b.staged[entry].Digest)
	if err := f.CheckDigest(b.staged[entry].Digest); err != nil {
		return err
	}
	return checkChart(ctx, local)
}

func tarballName(c bundle.Chart) string {
	name := path.Base(filepath.ToSlash(bundle.WithoutCredentials(c.Source)))
	if strings.HasSuffix(name, ".tgz") || strings.HasSuffix(name, ".tar.gz") {
		return name
	}
	return strings.TrimSuffix(c.Name+"-"+bundle.FileName(c.Version), "-") + ".tgz"
}

// checkChart catches the usual mistake: the URL of a repository, not of a chart.
func checkChart(ctx context.Context, local string) error {
	file, err := os.Open(local)
	if err != nil {
		return err
	}
	defer file.Close()
	if plain, err := gzip.NewReader(file); err == nil {
		archive := tar.NewReader(blob.NewReader(ctx, plain))
		for header, err := archive.Next(); err == nil; header, err = archive.Next() {
			if path.Base(header.Name) == "Chart.yaml" {
				return nil
			}
		}
	}
	return cmp.Or(ctx.Err(), errors.New("the source is not a .tgz with a Chart.yaml; give the file that `helm package` or `helm pull` makes"))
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
