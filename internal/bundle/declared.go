package bundle

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// DeclaredFile is a file entry together with its place in the definition.
type DeclaredFile struct {
	FileSpec
	Field  string // as an error names it
	Entry  string // its path in the archive
	Engine bool   // from os.files
}

// Files lists spec.config.files and spec.config.os.files.
func (d Definition) Files() []DeclaredFile {
	var files []DeclaredFile
	add := func(specs []FileSpec, field, dir string, engine bool) {
		for i, spec := range specs {
			files = append(files, DeclaredFile{
				FileSpec: spec,
				Field:    fmt.Sprintf("%s[%d]", field, i),
				Entry:    fmt.Sprintf("%s/%d/%s", dir, i, path.Base(path.Clean(spec.Target))),
				Engine:   engine,
			})
		}
	}
	add(d.Spec.Config.Files, "spec.config.files", "files", false)
	add(d.Spec.Config.OS.Files, "spec.config.os.files", "os", true)
	return files
}

func (f DeclaredFile) wantDigest() string {
	return strings.TrimPrefix(strings.ToLower(f.Shasum), "sha256:")
}

// CheckDigest compares a SHA-256 with the shasum, if there is one.
func (f DeclaredFile) CheckDigest(got string) error {
	if f.Shasum != "" && got != f.wantDigest() {
		return fmt.Errorf("shasum is %s, but the file's SHA-256 is %s", f.wantDigest(), got)
	}
	return nil
}

// PackedFiles are the Files that some host can get, on the architectures of the build.
func (d Definition) PackedFiles() []DeclaredFile {
	return slices.DeleteFunc(d.Files(), func(f DeclaredFile) bool {
		return (f.Engine && f.Selector.Package == "") || !slices.ContainsFunc(d.Architectures(), f.Selector.allowsArch)
	})
}

// hostPath is where a single file goes.
func (f DeclaredFile) hostPath() string {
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
