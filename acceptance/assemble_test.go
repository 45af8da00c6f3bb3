//go:build lab

package acceptance

import (
	"archive/tar"
	"bufio"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"terraform-provider-cargoship/lab"
)

// handmade is a package put together from the format's description, with none
// of the product's code.
type handmade struct {
	// header is the apiVersion and kind, and config more of spec.config.
	header, values, config string
	// entries are files of the archive by path. Those of the engine are added.
	entries map[string]string
	key     *ecdsa.PrivateKey
	// os is more of spec.config.os, as members of a flow mapping.
	os string
}

func sum(data string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(data))) }

// addImage lays out one image with no layers.
func (h *handmade) addImage(t *testing.T, reference string) {
	blob := func(mediaType, content string) string {
		h.entries["images/blobs/sha256/"+sum(content)] = content
		return fmt.Sprintf(`"mediaType":"application/vnd.oci.image.%s.v1+json","digest":"sha256:%s","size":%d`, mediaType, sum(content), len(content))
	}
	config := blob("config", `{"architecture":"amd64","os":"linux","rootfs":{"type":"layers","diff_ids":[]}}`)
	manifest := blob("manifest", `{"schemaVersion":2,"mediaType":"application/vnd.oci.image.manifest.v1+json","config":{`+config+`},"layers":[]}`)
	h.entries["images/oci-layout"] = `{"imageLayoutVersion":"1.0.0"}`
	h.entries["images/index.json"] = `{"schemaVersion":2,"manifests":[{` + manifest + `,"annotations":` + toJSON(t, map[string]string{
		"org.opencontainers.image.ref.name": reference, "org.opencontainers.image.base.name": reference,
	}) + `}]}`
}

// write makes the archive, around the files of the lab's engine.
func (h *handmade) write(t *testing.T, s *site, name string) string {
	t.Helper()
	dir := s.path(name + "-source")
	must(t, os.MkdirAll(dir, 0o755))
	must(t, lab.Definition(s.ctx, s.engine.packaged(), "old", dir))
	var source struct {
		Spec struct {
			Version string
			Config  struct {
				OS struct{ Files []map[string]any }
			}
		}
	}
	must(t, yaml.Unmarshal([]byte(readFile(t, filepath.Join(dir, "distro.yaml"))), &source))
	entries := maps.Clone(h.entries)
	for i, f := range source.Spec.Config.OS.Files {
		from := f["source"].(string)
		if !filepath.IsAbs(from) {
			from = filepath.Join(dir, from)
		}
		entries[fmt.Sprintf("os/%d/%s", i, path.Base(f["target"].(string)))] = readFile(t, from)
	}
	var lines []string
	for entry, content := range entries {
		lines = append(lines, sum(content)+" "+entry+"\n")
	}
	slices.Sort(lines)
	entries["checksums.txt"] = strings.Join(lines, "")
	entries["distro.yaml"] = fmt.Sprintf(`%s
metadata: {name: handmade, version: "1", architecture: amd64, aggregateChecksum: %q}
build: {architecture: amd64, signed: true}
spec:
  type: %s
  version: %s
  values: %s
  config:
    os: {files: %s, %s}
%s`, h.header, sum(entries["checksums.txt"]), s.engine.distro, source.Spec.Version, h.values, toJSON(t, source.Spec.Config.OS.Files), h.os, h.config)
	digest := sha256.Sum256([]byte(entries["distro.yaml"]))
	signature, err := ecdsa.SignASN1(rand.Reader, h.key, digest[:])
	must(t, err)
	entries["distro.bundle.sig"] = fmt.Sprintf(`{"mediaType":"application/vnd.dev.sigstore.bundle.v0.3+json","verificationMaterial":{"publicKey":{"hint":""}},`+
		`"messageSignature":{"messageDigest":{"algorithm":"SHA2_256","digest":%q},"signature":%q}}`,
		base64.StdEncoding.EncodeToString(digest[:]), base64.StdEncoding.EncodeToString(signature))

	file, err := os.Create(s.path(name + ".tar"))
	must(t, err)
	buffered := bufio.NewWriter(file)
	archive := tar.NewWriter(buffered)
	for _, entry := range slices.Sorted(maps.Keys(entries)) {
		must(t, archive.WriteHeader(&tar.Header{Name: entry, Mode: 0o644, Size: int64(len(entries[entry]))}))
		_, err := archive.Write([]byte(entries[entry]))
		must(t, err)
	}
	must(t, archive.Close())
	must(t, buffered.Flush())
	must(t, file.Close())
	return file.Name()
}
