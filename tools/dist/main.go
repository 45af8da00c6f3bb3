// Command dist builds the provider's release archives, named as registries name them and laid
// out as a filesystem_mirror. The same source and Go version give the same bytes.
package main

import (
	"archive/zip"
	"bytes"
	"cmp"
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
	dir, version, ldflags, key string
	unpacked                   bool
	sums                       bytes.Buffer
}

// file is a member of an archive.
type file struct {
	name    string
	mode    fs.FileMode
	content []byte
}

func main() {
	var r release
	flag.StringVar(&r.dir, "o", "", "the `directory` to write to")
	flag.StringVar(&r.version, "version", "", "the version, such as 0.1.0")
	flag.StringVar(&r.ldflags, "ldflags", "", "flags for the linker")
	flag.StringVar(&r.key, "key", "", "the GnuPG `key` that signs the checksums")
	flag.BoolVar(&r.unpacked, "unpacked", false, "write each archive's files in its place, which a lock file takes for the same")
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
	write := r.pack
	if r.unpacked {
		write = r.lay
	}
	for _, platform := range platforms {
		files, err := r.filesFor(platform)
		if err == nil {
			err = write(platform, files)
		}
		if err != nil {
			return fmt.Errorf("building for %s: %w", platform, err)
		}
	}
	if r.unpacked {
		return nil
	}
	manifest, err := os.ReadFile("terraform-registry-manifest.json")
	if err != nil {
		return err
	}
	return cmp.Or(r.add("manifest.json", manifest), r.add("SHA256SUMS", bytes.Clone(r.sums.Bytes())), r.sign())
}

func (r *release) path(suffix string) string {
	return filepath.Join(r.dir, program+"_"+r.version+"_"+suffix)
}

func (r *release) add(suffix string, content []byte) error {
	fmt.Fprintf(&r.sums, "%x  %s\n", sha256.Sum256(content), filepath.Base(r.path(suffix)))
	fmt.Println(r.path(suffix))
	return os.WriteFile(r.path(suffix), content, 0o644)
}

// sign makes the binary, detached signature that both registries ask for. Without a key, it takes an earlier one away.
func (r *release) sign() error {
	signature := r.path("SHA256SUMS.sig")
	if err := os.RemoveAll(signature); err != nil || r.key == "" {
		return err
	}
	gpg := exec.Command("gpg", "--batch", "--no-armor", "--local-user", r.key, "--output", signature, "--detach-sign", r.path("SHA256SUMS"))
	gpg.Stderr = os.Stderr
	if err := gpg.Run(); err != nil {
		return fmt.Errorf("signing the checksums: %w", err)
	}
	fmt.Println(signature)
	return nil
}

func (r *release) filesFor(platform string) (_ []file, err error) {
	system, arch, ok := strings.Cut(platform, "_")
	if !ok {
		return nil, errors.New("name a platform as OS_ARCH, such as linux_amd64")
	}
	scratch, err := os.MkdirTemp("", "cargoship-dist-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	name := program + "_v" + r.version
	if system == "windows" {
		name += ".exe"
	}
	// Without the commit, a clone and an export of it give the same program.
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags", r.ldflags, "-o", filepath.Join(scratch, name), ".")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}
	binary, errBinary := os.ReadFile(filepath.Join(scratch, name))
	licence, errLicence := os.ReadFile("LICENSE")
	sbom, errSBOM := billOfMaterials(binary, r.version)
	return []file{{name, 0o755, binary}, {"LICENSE", 0o644, licence}, {"sbom.cdx.json", 0o644, sbom}}, cmp.Or(errBinary, errLicence, errSBOM)
}

// pack gives each file a fixed time.
func (r *release) pack(platform string, files []file) error {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
		header.SetMode(f.mode)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(f.content); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return r.add(platform+".zip", out.Bytes())
}

// lay deletes each file before it writes it, since a program that is running cannot be written to.
func (r *release) lay(platform string, files []file) error {
	dir := filepath.Join(r.dir, r.version, platform)
	fmt.Println(dir)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		if err := cmp.Or(os.RemoveAll(path), os.WriteFile(path, f.content, f.mode)); err != nil {
			return err
		}
	}
	return nil
}
