//go:build lab

package acceptance

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"gopkg.in/yaml.v3"

	"terraform-provider-cargoship/lab"
)

// payload is the content of the one program in a small package.
const payload = "stands in for a program"

const smallDefinition = `apiVersion: colonel-byte.dev/v1alpha1
kind: Distro
metadata: {name: small, version: %[1]q, architectures: [%[2]s]}
spec:
  type: %[3]s
  version: %[1]q
  config:
    os:
      files:
        - {source: program, target: /usr/local/bin/program, executable: true, selector: {package: binary}}
`

// smallPackage builds a sound, uncompressed package with no engine in it.
func (s *site) smallPackage(t *testing.T, arch string) string {
	t.Helper()
	dir := s.path("small-" + arch)
	writeFile(t, filepath.Join(dir, "program"), payload, 0o755)
	writeFile(t, filepath.Join(dir, "distro.yaml"), fmt.Sprintf(smallDefinition, lab.OldVersion, arch, s.engine.distro), 0o644)
	s.runHere(t, providerBinary, "package", "create", dir, "-o", dir+".tar")
	return dir + ".tar"
}

func (s *site) truncatedPackage(t *testing.T) string {
	t.Helper()
	whole, err := os.Open(s.pkg)
	must(t, err)
	defer whole.Close()
	head, err := io.ReadAll(io.LimitReader(whole, 4<<20))
	must(t, err)
	return writeFile(t, s.path("truncated.tar.zst"), string(head), 0o644)
}

func (s *site) escapingPackage(t *testing.T) string {
	t.Helper()
	var data bytes.Buffer
	archive := tar.NewWriter(&data)
	addEntry(t, archive, "../outside", payload)
	must(t, archive.Close())
	return writeFile(t, s.path("escaping.tar"), data.String(), 0o644)
}

func addEntry(t *testing.T, archive *tar.Writer, name, content string) {
	t.Helper()
	must(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(content))}))
	_, err := io.WriteString(archive, content)
	must(t, err)
}

// deb builds acceptance-NAME. Its one file is a conffile, which only a purge deletes.
func (s *site) deb(t *testing.T, name, depends string) string {
	t.Helper()
	root, conffile := s.path("acceptance-"+name), "/etc/acceptance-"+name+".conf"
	writeFile(t, root+conffile, name+"\n", 0o644)
	writeFile(t, root+"/DEBIAN/conffiles", conffile+"\n", 0o644)
	writeFile(t, root+"/DEBIAN/control", fmt.Sprintf(
		"Package: acceptance-%s\nVersion: 1.0\nArchitecture: all\nDepends: %s\nMaintainer: cargoship\nDescription: test package\n", name, depends), 0o644)
	s.runHere(t, "dpkg-deb", "--root-owner-group", "-Zgzip", "--build", root, root+".deb")
	return root + ".deb"
}

// rpm builds acceptance-NAME on a host, which has the tools for it.
func (s *site) rpm(t *testing.T, name, requires string) string {
	t.Helper()
	spec := fmt.Sprintf("Name: acceptance-%s\nVersion: 1.0\nRelease: 1\nSummary: test package\nLicense: Apache-2.0\nBuildArch: noarch\n%s\n"+
		"%%description\ntest package\n%%install\nmkdir -p %%{buildroot}/etc\necho %[1]s >%%{buildroot}/etc/acceptance-%[1]s.conf\n%%files\n/etc/acceptance-%[1]s.conf\n", name, requires)
	const build = `cd "$(mktemp -d)"; trap 'rm -r "$PWD"' EXIT; cat >spec; HOME=$PWD rpmbuild --quiet -bb --define '__os_install_post %{nil}' spec >&2; cat rpmbuild/RPMS/*/*.rpm`
	content, err := s.lab.Exec(s.ctx, "w2", strings.NewReader(spec), "sh", "-ec", build)
	must(t, err)
	return writeFile(t, s.path("acceptance-"+name+".rpm"), content, 0o644)
}

// systemPackage is the lab's package with its engine files selected for an
// install method, and the system packages added.
func (s *site) systemPackage(t *testing.T, method string, added ...string) string {
	t.Helper()
	return s.editedPackage(t, method, func(config *yaml.Node, add func(name, content string)) {
		files := field(t, config, "os", "files")
		for _, file := range files.Content {
			field(t, file, "selector", "package").SetString(method)
		}
		for _, file := range added {
			base := filepath.Base(file)
			add(fmt.Sprintf("os/%d/%s", len(files.Content), base), readFile(t, file))
			files.Content = append(files.Content, yamlNode(t, fmt.Sprintf("{source: %s, target: /var/lib/acceptance/%[1]s, selector: {package: %s}}", base, method)))
		}
	})
}

// editedPackage is the lab's package after edit has changed its spec.config, and added any entries.
func (s *site) editedPackage(t *testing.T, name string, edit func(config *yaml.Node, add func(name, content string))) string {
	t.Helper()
	path := s.path(name + ".tar")
	out, err := os.Create(path)
	must(t, err)
	defer out.Close()
	archive := tar.NewWriter(out)
	definition, checksums := copyPayload(t, s.pkg, archive)

	doc := yamlNode(t, definition)
	edit(field(t, doc, "spec", "config"), func(name, content string) {
		addEntry(t, archive, name, content)
		checksums = fmt.Sprintf("%s\n%x %s\n", strings.TrimSpace(checksums), sha256.Sum256([]byte(content)), name)
	})
	field(t, doc, "metadata", "aggregateChecksum").SetString(fmt.Sprintf("%x", sha256.Sum256([]byte(checksums))))
	edited, err := yaml.Marshal(doc)
	must(t, err)
	addEntry(t, archive, "checksums.txt", checksums)
	addEntry(t, archive, "distro.yaml", string(edited))
	must(t, errors.Join(archive.Close(), out.Close()))
	return path
}

func yamlNode(t *testing.T, text string) *yaml.Node {
	t.Helper()
	var doc yaml.Node
	must(t, yaml.Unmarshal([]byte(text), &doc))
	return doc.Content[0]
}

// copyPayload copies a package's entries, but for the two that describe the rest, which it returns.
func copyPayload(t *testing.T, pkg string, to *tar.Writer) (definition, checksums string) {
	t.Helper()
	file, err := os.Open(pkg)
	must(t, err)
	defer file.Close()
	plain, err := zstd.NewReader(file)
	must(t, err)
	defer plain.Close()
	var definitionText, checksumsText strings.Builder
	for from := tar.NewReader(plain); ; {
		header, err := from.Next()
		if errors.Is(err, io.EOF) {
			return definitionText.String(), checksumsText.String()
		}
		must(t, err)
		var sink io.Writer = to
		switch header.Name {
		case "distro.yaml":
			sink = &definitionText
		case "checksums.txt":
			sink = &checksumsText
		default:
			must(t, to.WriteHeader(header))
		}
		_, err = io.Copy(sink, from)
		must(t, err)
	}
}

func field(t *testing.T, mapping *yaml.Node, path ...string) *yaml.Node {
	t.Helper()
	if len(path) == 0 {
		return mapping
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == path[0] {
			return field(t, mapping.Content[i+1], path[1:]...)
		}
	}
	t.Fatalf("distro.yaml has no %s", strings.Join(path, "."))
	return nil
}
