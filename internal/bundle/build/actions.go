package build

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"
	"gopkg.in/yaml.v3"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/redact"
)

// actions are spec.actions. They are never run. The commands that fetch and unpack files are
// read, and the files that they would leave become downloads of the builder's own.
type actions struct {
	OnCreate struct {
		Defaults struct {
			Dir string `yaml:"dir"`
		} `yaml:"defaults"`
		Before    []action `yaml:"before"`
		After     []action `yaml:"after"`
		OnSuccess []action `yaml:"onSuccess"`
		OnFailure []action `yaml:"onFailure"`
	} `yaml:"onCreate"`
}

type action struct {
	Cmd string `yaml:"cmd"`
	Dir string `yaml:"dir"`
}

// commands has each line, but for the empty ones and comments.
func (a action) commands() (lines []string) {
	for line := range strings.Lines(strings.ReplaceAll(a.Cmd, "\\\n", " ")) {
		for command := range strings.SplitSeq(line, "&&") {
			if command = strings.TrimSpace(command); command != "" && !strings.HasPrefix(strings.TrimSpace(line), "#") {
				lines = append(lines, command)
			}
		}
	}
	return lines
}

// harmless commands make no file.
var harmless = regexp.MustCompile(`^(echo|rm|mkdir|chmod|set|true)(\s[^|;&<>` + "`" + `$]*)?$`)

// fetched is what the commands would leave: the URL of each file, and the archive of each directory.
type fetched struct {
	// dir is that of distro.yaml.
	dir      string
	urls     map[string]string
	unpacked []unpacked
	// touched are the paths that they write to or delete.
	touched []string
}

type unpacked struct{ dir, archive string }

// followActions gives the definition the sources that its actions would have fetched, and takes those out.
func (b *builder) followActions(def *bundle.Definition) error {
	var all actions
	var section yaml.Node
	if err := cmp.Or(section.Encode(def.Spec.Actions), section.Decode(&all)); err != nil {
		return errors.New("spec.actions.onCreate must have lists of actions, each with its cmd")
	}
	if def.Spec.Actions = nil; b.opts.SkipActions {
		return nil
	}
	on, left := all.OnCreate, fetched{dir: b.opts.Dir, urls: map[string]string{}}
	for i, a := range on.Before {
		for _, command := range a.commands() {
			if !left.follow(command, cmp.Or(a.Dir, on.Defaults.Dir)) {
				return fmt.Errorf("spec.actions.onCreate.before[%d] has %q. No command is run; only plain uses of curl, wget, tar and unzip are followed. "+
					"Run the commands yourself, and build with --skip-actions", i, redact.URLs(command))
			}
		}
	}
	for _, a := range slices.Concat(on.After, on.OnSuccess, on.OnFailure) {
		for _, command := range slices.DeleteFunc(a.commands(), harmless.MatchString) {
			b.say("warning: spec.actions has %q for after the build, which is not run", redact.URLs(command))
		}
	}
	for _, files := range [][]bundle.FileSpec{def.Spec.Config.Files, def.Spec.Config.OS.Files} {
		for i := range files {
			if err := left.supply(&files[i]); err != nil {
				return err
			}
		}
	}
	for i, chart := range def.Spec.Config.Charts {
		def.Spec.Config.Charts[i].Source = cmp.Or(left.urls[path.Clean(chart.Source)], chart.Source)
	}
	return nil
}

// follow notes what a command would leave, and reports whether that is all that it does.
func (f *fetched) follow(command, dir string) bool {
	words, err := shellquote.Split(command)
	at := func(name string) string {
		if path.IsAbs(name) {
			return path.Clean(name)
		}
		return path.Join(dir, name, ".")
	}
	switch {
	case err != nil || len(words) == 0:
		return false
	case harmless.MatchString(command):
		if words[0] == "rm" {
			f.touched = append(f.touched, collection.Map(words[1:], at)...)
		}
		return true
	case strings.ContainsAny(command, "|;<>`$*"):
		return false
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	switches := func(names ...string) {
		for _, name := range names {
			short, long, _ := strings.Cut(name, " ")
			flags.BoolP(long, short, false, "")
		}
	}
	var file, into string
	switch words[0] {
	case "curl":
		switches("L location", "f fail", "s silent", "S show-error", "O remote-name", " create-dirs")
		flags.StringVarP(&file, "output", "o", "", "")
		flags.Int("retry", 0, "")
	case "wget":
		switches("q quiet", "c continue")
		flags.StringVarP(&file, "output-document", "O", "", "")
	case "tar":
		switches("x extract", "z gzip", "v verbose", " zstd")
		flags.StringVarP(&file, "file", "f", "", "")
		flags.StringVarP(&into, "directory", "C", "", "")
		if len(words) > 1 && !strings.HasPrefix(words[1], "-") { // as in "tar xzf"
			words[1] = "-" + words[1]
		}
	case "unzip":
		switches("q quiet", "o overwrite")
		flags.StringVarP(&into, "directory", "d", "", "")
	default:
		return false
	}
	if flags.Parse(words[1:]) != nil {
		return false
	}
	switch rest := flags.Args(); {
	case words[0] == "tar" && len(rest) == 0 && flags.Changed("extract"), words[0] == "unzip" && len(rest) == 1:
		f.unpacked = append(f.unpacked, unpacked{at(into), at(cmp.Or(file, flags.Arg(0)))})
	case (words[0] == "wget" || words[0] == "curl" && (file != "" || flags.Changed("remote-name"))) && len(rest) == 1 && source.IsRemote(rest[0]):
		f.urls[at(cmp.Or(file, path.Base(bundle.WithoutCredentials(rest[0]))))] = rest[0]
	default:
		return false
	}
	return true
}

// supply points a file at the download, or the member of an archive, that the commands would have left at its source.
func (f *fetched) supply(file *bundle.FileSpec) error {
	name := path.Clean(file.Source)
	if source.IsRemote(file.Source) {
		return nil
	}
	from := slices.DeleteFunc(slices.Clone(f.unpacked), func(u unpacked) bool { return !within(name, u.dir) })
	changed := slices.Concat(f.touched, slices.Collect(maps.Keys(f.urls)), collection.Map(f.unpacked, func(u unpacked) string { return u.dir }))
	_, absent := os.Stat(filepath.Join(f.dir, name))
	switch {
	case f.urls[name] != "":
		file.Source = f.urls[name]
	case len(from) == 1 && file.ExtractPath == "" && name != from[0].dir && (absent != nil || from[0].dir != "."):
		file.Source, file.ExtractPath = cmp.Or(f.urls[from[0].archive], from[0].archive), strings.TrimPrefix(name, from[0].dir+"/")
	case len(from) > 0, slices.ContainsFunc(changed, func(other string) bool { return within(other, name) || within(name, other) }):
		return fmt.Errorf("spec.actions change %s in a way that cannot be followed. Run the commands yourself, and build with --skip-actions", file.Source)
	}
	return nil
}

// within reports whether a path is a directory, or below it. The directory may be a pattern.
func within(name, dir string) bool {
	if dir == "." {
		return fs.ValidPath(name)
	}
	for ; name != path.Dir(name); name = path.Dir(name) {
		if fits, _ := path.Match(dir, name); fits {
			return true
		}
	}
	return false
}
