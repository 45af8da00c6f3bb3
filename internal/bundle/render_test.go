package bundle_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/build"
	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/yamldoc"
)

const valuedDefinition = `metadata: {name: edge, architecture: amd64, aggregateChecksum: "AGGREGATE"}
spec:
  type: k3s
  version: 1.35.3-k3s1
  values:
    files: [values/0-v.yaml]
    schema: values/values.schema.json
    mappings:
      - {source: .extra, target: .config.extra}
      - {source: .engine, target: .}
  config:
    files:
      - {target: /etc/motd, template: true}
      - {target: /etc/debug, selector: {when: .debug}}
    engine:
      config: {replicas: "{{ .Values.replicas }}", disable: servicelb}
      manifest:
        traefik: "replicas: {{ .Values.replicas }}\n"
        servicelb: {a: 1}
        coredns: {values: {a: 1}, enabled: "{{ .Values.dns }}"}
    charts:
      - {name: app, targetNamespace: apps, createNamespace: true, when: .app, values: {host: "{{ .Cluster.LoadBalancer }}"}}
`

const defaultValues = "replicas: 1\ndns: false\napp: true\n"

func readForRender(t *testing.T, archive []byte) (*bundle.Package, error) {
	t.Helper()
	entries, err := bundle.Scan(t.Context(), bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	return bundle.Verify(entries, bundle.Archive{})
}

func valued(t *testing.T, definition, defaults string) *bundle.Package {
	t.Helper()
	p, err := readForRender(t, zstdOf(t, tarOf(t, sealed(definition,
		member{name: "files/0/motd", body: "hello\n{{ .Values.replicas }} at {{ .Cluster.LoadBalancer }}"},
		member{name: "files/1/debug", body: "{{ as it is"},
		member{name: "charts/0/app-1.tgz", body: "tarball"},
		member{name: "values/0-v.yaml", body: defaults},
		member{name: "values/values.schema.json", body: `{"properties": {"replicas": {"type": "integer"}}}`},
	))))
	must(t, err)
	return p
}

func renderWith(t *testing.T, p *bundle.Package, layers ...string) (*bundle.Package, error) {
	t.Helper()
	in := bundle.Inputs{LoadBalancer: "lb"}
	for _, text := range layers {
		layer, err := yamldoc.Parse([]byte(text))
		must(t, err)
		in.Values = append(in.Values, layer)
	}
	return p.Render(in)
}

func TestValuesReachTheEngineFilesAndAddOns(t *testing.T) {
	original := valued(t, valuedDefinition, defaultValues)
	p, err := renderWith(t, original, "{replicas: 2, extra: ['{{ 1 }}']}", "replicas: 3")
	must(t, err)
	if want := (yamldoc.Map{"replicas": 3, "disable": "servicelb", "extra": []any{"{{ 1 }}"}}); !reflect.DeepEqual(p.Engine.Config, want) {
		t.Errorf("got config %v", p.Engine.Config)
	}
	want := []bundle.AddOn{
		{Chart: "traefik", Override: true, Values: "replicas: 3\n"},
		{Chart: "app", Tarball: []byte("tarball"), CreateNamespace: true, TargetNamespace: "apps", Values: "host: lb\n"},
	}
	if !reflect.DeepEqual(p.AddOns, want) {
		t.Errorf("got add-ons %+v", p.AddOns)
	}
	files := filesFor(t, p, amd64Controller)
	const motd = "hello\n3 at lb"
	if len(files) != 1 || string(contentOf(t, p, files[0])) != motd || files[0].Digest != digest.Sum(motd) || files[0].Size != int64(len(motd)) {
		t.Errorf("got files %v", files)
	}
	if len(p.Warnings) != 1 || !strings.Contains(p.Warnings[0], "/etc/debug is skipped") {
		t.Errorf("got warnings %q", p.Warnings)
	}

	again, err := renderWith(t, p, "{debug: 'true', dns: true, app: false}")
	must(t, err)
	if len(filesFor(t, again, amd64Controller)) != 2 || len(again.Warnings) > 0 || again.Engine.Config["replicas"] != 1 || original.DefaultValues()["replicas"] != 1 {
		t.Errorf("one rendering leaked into the next: %v, %q", again.Engine, again.Warnings)
	}
	if len(again.AddOns) != 2 || again.AddOns[0].Chart != "coredns" || again.AddOns[1].Chart != "traefik" {
		t.Errorf("got add-ons %+v", again.AddOns)
	}

	must(t, original.Close())
	_, err = p.Content(t.Context(), files[0])
	wantError(t, err, "closed")
}

func TestBadValuesAreRefusedWithoutBeingQuoted(t *testing.T) {
	p := valued(t, valuedDefinition, defaultValues)
	for given, want := range map[string]string{
		"replicas: hunter2":                      ".replicas must be of type integer",
		"app: hunter2":                           "charts[0].when: the value .app is not a boolean",
		"dns: hunter2":                           "manifest.coredns: enabled must be true or false",
		"dns: null":                              "distro.yaml: spec.config.engine.manifest.coredns.enabled, line 1:",
		"engine: hunter2":                        "mappings[1] (.engine to .)",
		"engine: {config: hunter2}":              "engine.config must be a mapping",
		"engine: {manifest: {x: 'a: *hunter2'}}": "manifest.x: the Helm values are not a valid YAML mapping",
		"engine: {manifest: {../hunter2: ''}}":   "not a chart's name",
		"engine: {manifest: {x: {values: '', images: [hunter2]}}}": "images[0] is not an image that the package carries",
	} {
		_, err := renderWith(t, p, given)
		wantError(t, err, want)
		if strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("the error quotes a value: %v", err)
		}
	}
}

func TestValuesAsPeopleSaveThemRenderTheSame(t *testing.T) {
	clean, err := renderWith(t, valued(t, valuedDefinition, defaultValues))
	must(t, err)
	saved := func(text string) string { return "\xef\xbb\xbf---\r\n" + strings.ReplaceAll(text, "\n", "\r\n") }
	got, err := renderWith(t, valued(t, saved(valuedDefinition), saved(strings.Replace(defaultValues, "1", `"1"`, 1))))
	must(t, err)
	if !reflect.DeepEqual(got.Engine, clean.Engine) || !reflect.DeepEqual(got.AddOns, clean.AddOns) {
		t.Errorf("got %v, want %v", got.Engine, clean.Engine)
	}
}

func TestValuesThatNothingReadsGiveAWarning(t *testing.T) {
	for config, want := range map[string]int{"  config: {}": 1, "  config: {engine: {config: {a: '{{ .Values.a }}'}}}": 0} {
		p, err := renderWith(t, inMemory(t, config), "a: 1")
		must(t, err)
		if len(p.Warnings) != want {
			t.Errorf("%s: got warnings %q", config, p.Warnings)
		}
	}
}

func TestAManifestIsDroppedWithItsFile(t *testing.T) {
	p := inMemory(t, "  config: {manifests: [/cni.yaml], files: [{target: /cni.yaml, selector: {when: .cni}}]}")
	for given, want := range map[string]int{"cni: false": 0, "cni: true": 1} {
		rendered, err := renderWith(t, p, given)
		must(t, err)
		if len(rendered.Manifests) != want {
			t.Errorf("%s: got %q", given, rendered.Manifests)
		}
	}
}

func TestAnOversizedTemplateIsRefused(t *testing.T) {
	_, err := readForRender(t, tarOf(t, sealed(valuedDefinition, member{name: "files/0/motd", body: strings.Repeat("x", bundle.MaxRenderInput+1)})))
	wantError(t, err, "files/0/motd is over the limit of 16 MiB")
}

func k3sSource(t *testing.T, spec string) (dir string, chart []byte) {
	t.Helper()
	var tarball bytes.Buffer
	gz := gzip.NewWriter(&tarball)
	_, err := gz.Write(tarOf(t, []member{{name: "app/Chart.yaml", body: "name: app"}}))
	must(t, err)
	must(t, gz.Close())
	dir = t.TempDir()
	save(t, dir, "distro.yaml", []byte("metadata: {name: edge, architecture: amd64}\nspec:\n  type: k3s\n  version: 1.35.3-k3s1\n  "+spec+"\n"))
	save(t, dir, "app.tgz", tarball.Bytes())
	save(t, dir, "conf/v.yaml", []byte("dns: false"))
	save(t, dir, "schema.json", []byte(`{"required": ["token"]}`))
	save(t, dir, "motd", []byte("\n{{ uuidv4 }}"))
	return dir, tarball.Bytes()
}

func TestTheBuilderPacksValuesChartsAndTheirImages(t *testing.T) {
	_, chart := k3sSource(t, "")
	mux := http.NewServeMux()
	mux.Handle("/v2/", registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	mux.HandleFunc("/chart", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(chart) })
	server := httptest.NewTLSServer(mux)
	defer server.Close()
	host, transport := server.Listener.Addr().String(), server.Client().Transport
	for _, repository := range []string{"/dns:1", "/app:1"} {
		image, err := random.Image(10, 1)
		must(t, err)
		reference, err := name.ParseReference(host + repository)
		must(t, err)
		must(t, remote.Write(reference, image, remote.WithTransport(transport)))
	}
	dir, _ := k3sSource(t, fmt.Sprintf(`values: {files: [./conf/v.yaml], schema: schema.json}
  config:
    engine: {manifest: {coredns: {values: {}, enabled: "{{ .Values.dns }}", images: ["%[1]s/dns:1"]}}}
    charts:
      - {name: local, source: app.tgz}
      - {name: far, version: 1.10, source: "https://%[1]s/chart?token=hunter2", shasum: %[2]s, images: ["%[1]s/app:1"]}`, host, digest.Sum(chart)))
	pack := func() []byte {
		output, err := build.Create(t.Context(), build.Options{Dir: dir, Output: t.TempDir() + "/p.tar", Client: source.Client{Transport: transport}})
		must(t, err)
		data, err := os.ReadFile(output)
		must(t, err)
		return data
	}
	archive := pack()
	if !bytes.Equal(archive, pack()) || bytes.Contains(archive, []byte("hunter2")) {
		t.Error("the build is not reproducible, or holds the URL's token")
	}
	p, err := readForRender(t, archive)
	must(t, err)
	for _, entry := range []string{"values/0-v.yaml", "values/values.schema.json", "charts/0/app.tgz", "charts/1/far-1.10.tgz"} {
		_, err := p.HeldEntry(entry)
		must(t, err)
	}
	for given, want := range map[string]string{"token: t": "_app_1.tar", "{token: t, dns: true}": "_dns_1.tar_app_1.tar"} {
		rendered, err := renderWith(t, p, given)
		must(t, err)
		got := ""
		for _, f := range filesFor(t, rendered, amd64Controller) {
			if f.Kind == record.KindImage {
				_, name, _ := strings.Cut(f.Target, bundle.FileName(host))
				got += name
			}
		}
		if last := rendered.AddOns[len(rendered.AddOns)-1]; got != want || !bytes.Equal(last.Tarball, chart) {
			t.Errorf("%s: got images %s and %s", given, got, last.Tarball)
		}
	}
}

func TestTheBuilderRefusesWhatCouldNeverRender(t *testing.T) {
	for spec, want := range map[string]string{
		"values: {files: [../v.yaml]}":                                                   "stays beside or below",
		"values: {files: [app.tgz]}":                                                     "values/0-app.tgz: line",
		"values: {schema: conf/v.yaml}":                                                  "not JSON",
		"values: {mappings: [{source: a, target: .b}]}":                                  "mappings[0]: path \"a\" must begin with a dot",
		"config: {files: [{source: motd, target: /m, template: true}]}":                  "/m, line 2: uuidv4 is not allowed",
		"config: {charts: [{name: a, source: motd}]}":                                    "not a .tgz with a Chart.yaml",
		"config: {charts: [{name: A, source: app.tgz}]}":                                 "charts[0].name",
		"config: {charts: [{name: a}, {name: a}]}":                                       "an earlier chart",
		"config: {charts: [{name: a}], engine: {manifest: {a: ''}}}":                     "also a key",
		"config: {engine: {manifest: {a: {values: '', images: ['{{}}']}}}}":              "no templates",
		"config: {charts: [{name: a, source: app.tgz, shasum: " + digest.Sum("") + "}]}": "but the file's SHA-256",
	} {
		dir, _ := k3sSource(t, spec)
		_, err := build.Create(t.Context(), build.Options{Dir: dir, Output: t.TempDir()})
		wantError(t, err, want)
	}
}
