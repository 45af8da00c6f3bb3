package bundle_test

import (
	"archive/tar"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/internal/blob"
	"terraform-provider-cargoship/internal/bundle/internal/tarfile"
	"terraform-provider-cargoship/internal/record"
)

func edited(from, to string) []member {
	return plainMembers(strings.Replace(plainDefinition, from, to, 1))
}

func TestPackagesOfOtherBuildersOpen(t *testing.T) {
	older := strings.NewReplacer(bundle.CurrentAPIVersion, bundle.OlderAPIVersion, "kind: Distro", "kind: ZarfDistro").Replace(plainDefinition)
	dotted := []member{{name: "./", kind: tar.TypeDir}}
	for _, m := range plainMembers(plainDefinition) {
		dotted = append(dotted, member{name: "./" + m.name, body: m.body})
	}
	for name, members := range map[string][]member{
		"current":       plainMembers(plainDefinition),
		"older":         plainMembers(older),
		"no apiVersion": edited("apiVersion: "+bundle.CurrentAPIVersion, ""),
		"several documents": plainMembers(strings.Replace(older, "edge", "stale", 1) +
			"---\napiVersion: future/v9\nspec: 1\n---\n" + plainDefinition),
		"dot prefix": dotted,
		"signed": append(edited("spec:", "build: {signed: true, provenanceFiles: [origin.json]}\nspec:"),
			member{name: "distro.bundle.sig", body: "{}"}, member{name: "origin.json", body: "{}"}),
	} {
		t.Run(name, func(t *testing.T) {
			plain := tarOf(t, members)
			for _, data := range [][]byte{plain, zstdOf(t, plain)} {
				p := openAt(t, save(t, t.TempDir(), "p", data), t.TempDir())
				if got := strings.Join([]string{p.Name, p.Version, p.Distro, p.EngineVersion}, " "); got != "edge 1.10 upstream 1.34.3" {
					t.Errorf("got %s", got)
				}
				engine := filesFor(t, p, amd64Controller)[1]
				if engine.Mode != 0o755 || string(contentOf(t, p, engine)) != "engine-binary" {
					t.Errorf("got %+v", engine)
				}
			}
		})
	}
}

func TestBadArchivesAreRefusedByCause(t *testing.T) {
	good := plainMembers(plainDefinition)
	with := func(m member) []member { return append(slices.Clone(good), m) }
	without := func(i int) []member { return slices.Delete(slices.Clone(good), i, i+1) }
	body := func(i int, text string) []member { return append(without(i), member{name: good[i].name, body: text}) }
	for _, c := range []struct {
		members []member
		want    string
	}{
		{body(1, "evil"), "os/0/kubeadm has SHA-256"},
		{body(2, good[2].body+"\n"), "metadata.aggregateChecksum"},
		{with(member{name: "extra"}), "extra is not listed"},
		{append(edited("spec:", "build: {provenanceFiles: [extra]}\nspec:"), member{name: "extra"}), "extra is not listed"},
		{without(1), "os/0/kubeadm is missing"},
		{without(2), "no checksums.txt"},
		{without(3), "no distro.yaml"},
		{with(good[0]), "files/0/motd twice"},
		{with(member{name: "../evil"}), "escapes"},
		{with(member{name: "/etc/evil"}), "escapes"},
		{with(member{name: `a\..\evil`}), "escapes"},
		{with(member{name: "link", kind: tar.TypeSymlink}), "link or special"},
		{with(member{name: "link", kind: tar.TypeLink}), "link or special"},
		{with(member{name: strings.Repeat("a", 1024+1)}), "more than 1024 bytes"},
		{plainMembers(plainDefinition + "---\n" + plainDefinition), "two documents"},
		{edited(bundle.CurrentAPIVersion, "future/v9"), "future/v9"},
		{edited("kind: Distro", "kind: Cluster"), `kind is "Cluster"`},
		{edited("/etc/motd", "/etc/../motd"), "files[0].target"},
		{edited("source: x", "shasum: "+strings.Repeat("a", 64)), "shasum is aaaa"},
		{edited("    os:", "    manifests: [/etc/cni.yaml]\n    os:"), "manifests[0]"},
		{edited("    os:", "    imageConfig: {images: [pause]}\n    os:"), "images/index.json is missing"},
	} {
		_, err := open(t.Context(), save(t, t.TempDir(), "p.tar", tarOf(t, c.members)), options{CacheDir: t.TempDir()})
		wantError(t, err, c.want)
	}
}

func TestWhatIsNotAPackageIsNamed(t *testing.T) {
	dir := t.TempDir()
	for from, want := range map[string]string{
		filepath.Join(dir, "absent"): "does not exist",
		dir:                          "not a file",
		save(t, dir, "page", bytes.Repeat([]byte("<html>"), 200)): "web page",
		save(t, dir, "text", bytes.Repeat([]byte("words "), 200)): "not a .tar.zst or .tar",
		save(t, dir, "empty", nil):                                "truncated",
		"ftp://127.0.0.1:1/edge.tar":                              "https:// URL or an oci://",
	} {
		_, err := open(t.Context(), from, options{CacheDir: dir})
		wantError(t, err, want)
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	plain := tarOf(t, plainMembers(plainDefinition))
	for step, data := range map[int][]byte{64: plain, 1: zstdOf(t, plain)} {
		for cut := 0; cut < len(data); cut += step {
			_, err := bundle.ScanOnce(t.Context(), bytes.NewReader(data[:cut]))
			wantError(t, err, "truncated")
		}
	}
}

func TestLimitsRefuseBeforeTheContentIsRead(t *testing.T) {
	for name, size := range map[string]int64{"os/0/huge": blob.MaxSize + 1, "distro.yaml": 1 << 30} {
		var out bytes.Buffer
		must(t, tar.NewWriter(&out).WriteHeader(&tar.Header{Name: name, Size: size}))
		out.Write(make([]byte, 8192))
		_, err := bundle.ScanOnce(t.Context(), &out)
		wantError(t, err, "over the limit")
	}
	_, err := bundle.ScanOnce(t.Context(), bytes.NewReader(tarOf(t, slices.Repeat([]member{{name: "d/", kind: tar.TypeDir}}, tarfile.MaxEntries+1))))
	wantError(t, err, "more than 100000 entries")
}

func TestTamperingThatKeepsSizeAndTimeIsNoticed(t *testing.T) {
	data, dir, cacheDir := tarOf(t, plainMembers(plainDefinition)), t.TempDir(), t.TempDir()
	path := save(t, dir, "p.tar", data)
	info, err := os.Stat(path)
	must(t, err)
	openAt(t, path, cacheDir)

	save(t, dir, "p.tar", bytes.Replace(data, []byte("engine-binary"), []byte("hostile-thing"), 1))
	must(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
	_, err = open(t.Context(), path, options{CacheDir: cacheDir})
	wantError(t, err, "os/0/kubeadm has SHA-256")
}

func TestABrokenCacheOnlyCostsSpeed(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	path, garbled := save(t, t.TempDir(), "p.tar", tarOf(t, plainMembers(plainDefinition))), t.TempDir()
	openAt(t, path, garbled)
	indexes, err := fs.Glob(os.DirFS(garbled), "index/*.json")
	must(t, err)
	save(t, garbled, indexes[0], []byte(`{"version":1,`))

	for _, cacheDir := range []string{garbled, filepath.Join(path, "below-a-file")} {
		p := openAt(t, path, cacheDir)
		if got := contentOf(t, p, filesFor(t, p, amd64Controller)[0]); string(got) != "welcome" {
			t.Errorf("got %q", got)
		}
	}
}

// FuzzReader varies the definition apart from the archive, since checksums
// would stop nearly every change before it got to the definition's code.
func FuzzReader(f *testing.F) {
	plain := tarOf(f, plainMembers(plainDefinition))
	f.Add(plain, plainDefinition)
	f.Add(zstdOf(f, plain), plainDefinition+"    imageConfig: {images: [pause]}\n")
	f.Fuzz(func(t *testing.T, archive []byte, definition string) {
		for _, data := range [][]byte{archive, tarOf(t, plainMembers(definition))} {
			entries, err := bundle.ScanOnce(t.Context(), bytes.NewReader(data))
			if err != nil {
				continue
			}
			p, err := bundle.Verify(entries, bundle.Archive{})
			if err != nil {
				continue
			}
			selection, _ := p.Select(amd64Controller)
			for _, file := range selection.Files {
				if !bundle.IsHostPath(file.Target) || (file.Kind != record.KindImage && p.StoredSize(file.Digest) != file.Size) {
					t.Errorf("accepted %+v", file)
				}
			}
		}
	})
}
