package bundle

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// declaredFile is a file entry together with its place in the definition.
type declaredFile struct {
	FileSpec
	field  string // as an error names it
	entry  string // its path in the archive
	engine bool   // from os.files
}

func (d Definition) files() []declaredFile {
	var files []declaredFile
	add := func(specs []FileSpec, field, dir string, engine bool) {
		for i, spec := range specs {
			files = append(files, declaredFile{
				FileSpec: spec,
				field:    fmt.Sprintf("%s[%d]", field, i),
				entry:    fmt.Sprintf("%s/%d/%s", dir, i, path.Base(path.Clean(spec.Target))),
				engine:   engine,
			})
		}
	}
	add(d.Spec.Config.Files, "spec.config.files", "files", false)
	add(d.Spec.Config.OS.Files, "spec.config.os.files", "os", true)
	return files
}

func (f declaredFile) wantDigest() string {
	return strings.TrimPrefix(strings.ToLower(f.Shasum), "sha256:")
}

func (f declaredFile) checkDigest(got string) error {
	if f.Shasum != "" && got != f.wantDigest() {
		return fmt.Errorf("shasum is %s, but the file's SHA-256 is %s", f.wantDigest(), got)
	}
	return nil
}

// reaches reports whether some host of these architectures can get the file.
func (f declaredFile) reaches(architectures []string) bool {
	return (!f.engine || f.Selector.Package != "") && slices.ContainsFunc(architectures, f.Selector.allowsArch)
}

// hostPath is where a single file goes.
func (f declaredFile) hostPath() string {
	switch {
	case !bool(f.IsDirectory):
		return path.Clean(f.Target)
	case f.ExtractPath != "":
		return path.Join(f.Target, path.Base(path.Join("/", f.ExtractPath)))
	}
	source, _, _ := strings.Cut(f.Source, "?")
	return path.Join(f.Target, path.Base(path.Join("/", source)))
}

func (s Selector) allowsArch(arch string) bool {
	return len(s.Arch) == 0 || slices.Contains(s.Arch, arch)
}

func (s Selector) allows(t Target) bool {
	return s.allowsArch(t.Arch) && (s.Profile == "" || s.Profile == t.Role)
}
