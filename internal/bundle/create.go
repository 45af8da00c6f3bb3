package bundle

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/yamldoc"
)

// CreateOptions are the settings for Create.
type CreateOptions struct {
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
	// Progress gets a line for each file, image and warning.
	Progress io.Writer
	// Credentials are for the web servers that files come from.
	Credentials Credentials
	// Transport makes the requests for files and images, if it is set.
	Transport http.RoundTripper
}

// Create builds a package and returns its path. The same inputs give the same
// bytes, and a build that fails leaves an earlier package in place.
func Create(ctx context.Context, opts CreateOptions) (string, error) {
	if opts.Progress == nil {
		opts.Progress = io.Discard
	}
	opts.Transport = guarded(opts.Transport)
	if filepath.Base(opts.Dir) == definitionName {
		opts.Dir = filepath.Dir(opts.Dir)
	}
	b := &builder{opts: opts, staged: map[string]stagedEntry{}, downloads: map[string]localCopy{}}

	source := filepath.Join(opts.Dir, definitionName)
	def, err := b.readDefinition(source)
	if err != nil {
		return "", discreetError{fmt.Errorf("reading %s: %w", source, err)}
	}
	output, err := b.build(ctx, def)
	if err != nil {
		return "", discreetError{fmt.Errorf("building package %s: %w", def.Metadata.Name, err)}
	}
	return output, nil
}

// builder is the state of one Create.
type builder struct {
	opts      CreateOptions
	scratch   *scratch
	staged    map[string]stagedEntry // by entry path
	downloads map[string]localCopy   // by URL
}

// stagedEntry is an entry and the file on this machine that has its content,
// if Data does not.
type stagedEntry struct {
	Entry
	file       string
	executable bool
}

func (b *builder) say(format string, args ...any) {
	// A closed terminal is no reason to lose a build.
	_, _ = fmt.Fprintf(b.opts.Progress, format+"\n", args...)
}

func (b *builder) hold(path string, data []byte) {
	b.staged[path] = stagedEntry{Entry: NewEntry(path, data)}
}

func (b *builder) build(ctx context.Context, def Definition) (output string, err error) {
	if err := def.checkPinned(); err != nil {
		return "", err
	}
	output = outputPath(b.opts.Output, def)
	if err := os.MkdirAll(filepath.Dir(output), 0o755); err != nil {
		return "", fmt.Errorf("the output must be a directory, or a file ending in .tar.zst or .tar: %w", err)
	}
	// Beside the output, so that the last step is a rename.
	if b.scratch, err = newScratch(filepath.Dir(output)); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, b.scratch.remove()) }()

	for _, f := range def.files() {
		if !f.reaches(def.architectures()) {
			continue
		}
		if err := b.stageFile(ctx, f); err != nil {
			return "", fmt.Errorf("%s (%s): %w", f.field, withoutCredentials(f.Source), err)
		}
	}
	if def.Spec.Values, err = b.stageValues(ctx, def.Spec.Values); err != nil {
		return "", err
	}
	for i, chart := range def.Spec.Config.Charts {
		if err := b.stageChart(ctx, i, chart); err != nil {
			return "", fmt.Errorf("spec.config.charts[%d] (%s): %w", i, withoutCredentials(chart.Source), err)
		}
	}
	if err := b.holdRenderInputs(ctx, def); err != nil {
		return "", err
	}
	if err := b.stageImages(ctx, def); err != nil {
		return "", err
	}
	if err := b.seal(def); err != nil {
		return "", err
	}
	b.say("writing %s", output)
	if err := b.writeArchive(ctx, output); err != nil {
		return "", fmt.Errorf("writing %s: %w", output, err)
	}
	return output, nil
}

// seal adds distro.yaml and checksums.txt, and refuses what Open or Select would.
func (b *builder) seal(def Definition) error {
	checksums := formatChecksums(b.entries())
	def.Metadata.AggregateChecksum = hexSum(checksums)
	def.dropCredentials()
	text, err := yamldoc.Marshal(def)
	if err != nil {
		return err
	}
	b.hold(definitionName, text)
	b.hold(checksumsName, checksums)

	p, err := verify(b.entries())
	if err != nil {
		return err
	}
	if err := p.checkTemplates(); err != nil {
		return err
	}
	// Files with a condition may share a target: the values pick one.
	p.files = slices.DeleteFunc(p.files, func(f packagedFile) bool { return f.selector.When != "" })
	for _, arch := range p.Architectures {
		for _, role := range []string{roleController, roleWorker} {
			for _, family := range []Family{FamilyOther, FamilyDebian, FamilyEL} {
				if _, err := p.Select(Target{Arch: arch, Role: role, Family: family}); errors.Is(err, errTargetClash) {
					return err
				}
			}
		}
	}
	return nil
}

// dropCredentials leaves none in the definition that the package carries.
func (d *Definition) dropCredentials() {
	config := &d.Spec.Config
	urls := []*string{&d.Metadata.URL, &d.Metadata.Source, &d.Metadata.Documentation}
	for _, files := range [][]FileSpec{config.Files, config.OS.Files} {
		for i := range files {
			urls = append(urls, &files[i].Source, &files[i].ShasumFrom)
		}
	}
	for i := range config.Charts {
		urls = append(urls, &config.Charts[i].Source, &config.Charts[i].ShasumFrom)
	}
	for _, u := range urls {
		*u = withoutCredentials(*u)
	}
}

func (b *builder) entries() []Entry {
	entries := make([]Entry, 0, len(b.staged))
	for _, e := range b.staged {
		entries = append(entries, e.Entry)
	}
	return entries
}

func outputPath(output string, def Definition) string {
	if strings.HasSuffix(output, ".tar") || strings.HasSuffix(output, ".tar.zst") {
		if info, err := os.Stat(output); err != nil || !info.IsDir() {
			return output
		}
	}
	arch := def.Build.Architecture
	if arch == "" {
		arch = "multi"
	}
	name := "cargoship-" + def.Metadata.Name + "-" + arch
	if def.Metadata.Version != "" {
		name += "-" + def.Metadata.Version
	}
	if name += ".tar"; !def.Metadata.Uncompressed {
		name += ".zst"
	}
	return filepath.Join(output, name)
}
