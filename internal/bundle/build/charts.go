package build

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/internal/blob"
)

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
	f.Entry += "/" + tarballName(chart)
	if err := b.stageDeclared(ctx, f, local); err != nil {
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
