// Package build makes a distro package from a distro.yaml and what that names.
package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/internal/scratch"
	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/collection"
)

// Options are the settings for Create.
type Options struct {
	// Dir holds distro.yaml. Relative sources start from it.
	Dir string
	// Output is a file if it ends in .tar.zst or .tar, and otherwise a
	// directory. The default is the working directory.
	Output string
	// Architectures narrows those that the definition declares. If neither
	// names one, the package is for this machine's.
	Architectures []string
	// RegistryOverrides replaces a prefix of image references for the pull.
	// The package keeps the references as written.
	RegistryOverrides map[string]string
	// SkipActions takes the files as they lie, whatever spec.actions say.
	SkipActions bool
	// TrustDownloads lets a download have no checksum.
	TrustDownloads bool
	// Progress gets a line for each file, image and warning.
	Progress io.Writer
	// Client fetches the files and images.
	Client source.Client
	// Check, if set, has the last word on a package before it is written.
	Check func(*bundle.Package) error
}

// Create builds a package and returns its path. The same inputs give the same
// bytes, and a build that fails leaves an earlier package in place.
func Create(ctx context.Context, opts Options) (string, error) {
	if opts.Progress == nil {
		opts.Progress = io.Discard
	}
	if filepath.Base(opts.Dir) == bundle.DefinitionName {
		opts.Dir = filepath.Dir(opts.Dir)
	}
	b := &builder{opts: opts, staged: map[string]stagedEntry{}, downloads: map[string]localCopy{}}

	file := filepath.Join(opts.Dir, bundle.DefinitionName)
	def, err := b.readDefinition(file)
	if err != nil {
		return "", source.Discreet(fmt.Errorf("reading %s: %w", file, err))
	}
	output, err := b.build(ctx, def)
	if err != nil {
		return "", source.Discreet(fmt.Errorf("building package %s: %w", def.Metadata.Name, err))
	}
	return output, nil
}

// builder is the state of one Create.
type builder struct {
	opts      Options
	scratch   *scratch.Dir
	staged    map[string]stagedEntry // by entry path
	downloads map[string]localCopy   // by URL
}

// stagedEntry is an entry and the file on this machine that has its content,
// if Data does not.
type stagedEntry struct {
	bundle.Entry
	file       string
	executable bool
}

func (b *builder) say(format string, args ...any) {
	// A closed terminal is no reason to lose a build.
	_, _ = fmt.Fprintf(b.opts.Progress, format+"\n", args...)
}

func (b *builder) hold(path string, data []byte) {
	b.staged[path] = stagedEntry{Entry: bundle.NewEntry(path, data)}
}

func (b *builder) build(ctx context.Context, def bundle.Definition) (output string, err error) {
	if err := checkPinned(def); err != nil && !b.opts.TrustDownloads {
		return "", err
	}
	output = outputPath(b.opts.Output, def)
	if err := os.MkdirAll(filepath.Dir(output), 0o755); err != nil {
		return "", fmt.Errorf("the output must be a directory, or a file ending in .tar.zst or .tar: %w", err)
	}
	// Beside the output, so that the last step is a rename.
	if b.scratch, err = scratch.New(filepath.Dir(output)); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, b.scratch.Remove()) }()

	for _, f := range def.PackedFiles() {
		if err := b.stageFile(ctx, f); err != nil {
			return "", fmt.Errorf("%s (%s): %w", f.Field, bundle.WithoutCredentials(f.Source), err)
		}
	}
	if def.Spec.Values, err = b.stageValues(ctx, def.Spec.Values); err != nil {
		return "", err
	}
	for i, chart := range def.Spec.Config.Charts {
		if err := b.stageChart(ctx, i, chart); err != nil {
			return "", fmt.Errorf("spec.config.charts[%d] (%s): %w", i, bundle.WithoutCredentials(chart.Source), err)
		}
	}
	if err := b.holdRenderInputs(ctx, def); err != nil {
		return "", err
	}
	if err := b.stageImages(ctx, def); err != nil {
		return "", err
	}
	seal, p, err := bundle.Seal(def, b.entries())
	if err == nil && b.opts.Check != nil {
		err = b.opts.Check(p)
	}
	if err != nil {
		return "", err
	}
	for _, e := range seal {
		b.hold(e.Path, e.Data)
	}
	b.say("writing %s", output)
	if err := b.write(ctx, output); err != nil {
		return "", fmt.Errorf("writing %s: %w", output, err)
	}
	return output, nil
}

func (b *builder) entries() []bundle.Entry {
	return collection.Map(slices.Collect(maps.Values(b.staged)), func(e stagedEntry) bundle.Entry { return e.Entry })
}

func outputPath(output string, def bundle.Definition) string {
	if strings.HasSuffix(output, ".tar") || strings.HasSuffix(output, ".tar.zst") {
		if info, err := os.Stat(output); err != nil || !info.IsDir() {
			return output
		}
	}
	name := "cargoship-" + def.Metadata.Name + "-" + cmp.Or(def.Build.Architecture, "multi")
	if def.Metadata.Version != "" {
		name += "-" + def.Metadata.Version
	}
	if name += ".tar"; !def.Metadata.Uncompressed {
		name += ".zst"
	}
	return filepath.Join(output, name)
}
