package bundle

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// stageValues packs the values files and the schema, and returns the section
// with their paths in the archive.
func (b *builder) stageValues(ctx context.Context, declared Values) (Values, error) {
	stage := func(entry, source string) error {
		b.say("values %s", source)
		if err := b.stageLocal(ctx, entry, filepath.Join(b.opts.Dir, filepath.FromSlash(source)), false); err != nil {
			return fmt.Errorf("spec.values (%s): %w", source, err)
		}
		return nil
	}
	packed := Values{Mappings: declared.Mappings}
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

func (b *builder) stageChart(ctx context.Context, i int, chart Chart) error {
	b.say("chart %s", chart.Name)
	local, err := b.fetch(ctx, chart.source(i))
	if err != nil {
		return err
	}
	if info, err := os.Stat(local); err == nil && info.IsDir() {
		return errors.New("the source is a directory; give the .tgz that `helm package` makes of it")
	}
	entry := chartDir(i) + "/" + chart.tarballName()
	if err := b.stageLocal(ctx, entry, local, false); err != nil {
		return err
	}
	if err := chart.file().checkDigest(b.staged[entry].Digest); err != nil {
		return err
	}
	return checkChart(ctx, local)
}

func (c Chart) tarballName() string {
	name := path.Base(filepath.ToSlash(withoutCredentials(c.Source)))
	if strings.HasSuffix(name, ".tgz") || strings.HasSuffix(name, ".tar.gz") {
		return name
	}
	return strings.TrimSuffix(c.Name+"-"+unsafeInFileName.ReplaceAllString(c.Version, "_"), "-") + ".tgz"
}

// checkChart catches the usual mistake: the URL of a repository, not of a chart.
func checkChart(ctx context.Context, local string) error {
	file, err := os.Open(local)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // Only read from.
	if plain, err := gzip.NewReader(file); err == nil {
		archive := tar.NewReader(&meteredReader{ctx: ctx, r: plain})
		for header, err := archive.Next(); err == nil; header, err = archive.Next() {
			if path.Base(header.Name) == "Chart.yaml" {
				return nil
			}
		}
	}
	return cmp.Or(ctx.Err(), errors.New("the source is not a .tgz with a Chart.yaml; give the file that `helm package` or `helm pull` makes"))
}

// holdRenderInputs reads into memory what a reader of the package will.
func (b *builder) holdRenderInputs(ctx context.Context, def Definition) error {
	entries := b.entries()
	indexes, err := def.renderInputs(entries)
	if err != nil {
		return err
	}
	for _, i := range indexes {
		e := b.staged[entries[i].Path]
		file, err := os.Open(e.file)
		if err != nil {
			return err
		}
		if err := errors.Join(e.hold(ctx, file), file.Close()); err != nil {
			return err
		}
		b.staged[e.Path] = e
	}
	return nil
}
