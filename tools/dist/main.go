// Command dist builds the provider's release archives, named as registries name
// them and laid out as a filesystem_mirror.
package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

const program = "terraform-provider-cargoship"

var semantic = regexp.MustCompile(`^\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)

type release struct {
	dir, version, ldflags string
	sums                  bytes.Buffer
}

func main() {
	var r release
	flag.StringVar(&r.dir, "o", "", "the `directory` to write to")
	flag.StringVar(&r.version, "version", "", "the version, such as 0.1.0")
	flag.StringVar(&r.ldflags, "ldflags", "", "flags for the linker")
	flag.Parse()
	if err := r.build(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func (r *release) build(platforms []string) error {
	if !semantic.MatchString(r.version) {
		return fmt.Errorf("the CLIs would ignore version %q: give one like 0.1.0, without a v", r.version)
	}
	if err := os.MkdirAll(r.dir, 0o755); err != nil {
		return err
	}
	for _, platform := range platforms {
		archive, err := r.archive(platform)
		if err != nil {
			return fmt.Errorf("building for %s: %w", platform, err)
		}
		if err := r.add(platform+".zip", archive); err != nil {
			return err
		}
	}
	manifest, err := os.ReadFile("terraform-registry-manifest.json")
	if err != nil {
		return err
	}
	if err := r.add("manifest.json", manifest); err != nil {
		return err
	}
	return r.add("SHA256SUMS", bytes.Clone(r.sums.Bytes()))
}

func (r *release) add(suffix string, content []byte) error {
	name := program + "_" + r.version + "_" + suffix
	fmt.Fprintf(&r.sums, "%x  %s\n", sha256.Sum256(content), name)
	fmt.Println(filepath.Join(r.dir, name))
	return os.WriteFile(filepath.Join(r.dir, name), content, 0o644)
}

func (r *release) archive(platform string) (_ []byte, err error) {
	system, arch, ok := strings.Cut(platform, "_")
	if !ok {
		return nil, errors.New("name a platform as OS_ARCH, such as linux_amd64")
	}
	scratch, err := os.MkdirTemp("", "cargoship-dist-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	binary := filepath.Join(scratch, program+"_v"+r.version)
	if system == "windows" {
		binary += ".exe"
	}
	build := exec.Command("go", "build", "-trimpath", "-ldflags", r.ldflags, "-o", binary, ".")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	err = errors.Join(pack(archive, binary, 0o755), pack(archive, "LICENSE", 0o644), archive.Close())
	return out.Bytes(), err
}

// pack gives a file a fixed time, so that the same source gives the same checksums.
func pack(archive *zip.Writer, file string, mode fs.FileMode) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	header := &zip.FileHeader{Name: filepath.Base(file), Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
	header.SetMode(mode)
	entry, err := archive.CreateHeader(header)
	if err == nil {
		_, err = entry.Write(content)
	}
	return err
}
