package bundle_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle/build"
	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/digest"
)

func TestAChecksumIsFoundInEveryShapeOfList(t *testing.T) {
	sum, other := digest.Sum("a"), digest.Sum("b")
	for list, want := range map[string]bool{
		sum:        true,
		sum + "\n": true,
		other + "  a.zip.sbom\n" + sum + "  a.zip\n" + other + "  data.zip\n": true,
		sum + " *a.zip\r\n":                  true,
		strings.ToUpper(sum) + "  ./a.zip\n": true,
		sum + " */home/build/a.zip\n":        true,
		"SHA256 (a.zip) = " + sum:            true,
		"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n" + sum + "  a.zip\n-----BEGIN PGP SIGNATURE-----\n": true,
		other + "  arm64/a.zip\n" + sum + "  amd64/a.zip\n":                                                       true,
		other + "  a.zip\n" + sum + "  a.zip\n":                                                                   false,
		"":                                                                                                        false,
		"<html>":                                                                                                  false,
		sum + "  b.zip\n":                                                                                         false,
		sum + "\n" + other + "\n":                                                                                 false,
		sum[:40] + "  a.zip\n":                                                                                    false,
		sum + sum + "  a.zip\n":                                                                                   false,
	} {
		if got, err := build.FindChecksum(list, "/v1/amd64/a.zip"); (err == nil) != want || want && got != sum {
			t.Errorf("%q gave %q, %v", list, got, err)
		}
	}
}

func TestADownloadMustMatchWhatItsPublisherSays(t *testing.T) {
	archive := tarOf(t, []member{{name: "bin/a", body: "a"}})
	files := map[string]string{
		"/a+1.tar": string(archive), "/altered/a+1.tar": string(archive) + "\x00", "/unlisted": "",
		"/sums": digest.Sum(archive) + "  a+1.tar\n" + digest.Sum("other") + "  local\n",
	}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if content, ok := files[r.URL.Path]; ok {
			_, _ = w.Write([]byte(content))
		} else {
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	for config, want := range map[string]string{
		`files: [{source: "URL/a%2B1.tar?hunter2", shasumFrom: "URL/sums?hunter2", extractPath: bin/a, target: /a}]`:             "",
		`files: [{source: "URL/a+1.tar", shasumFrom: sums, target: /a}, {source: URL/x, target: /x, selector: {arch: [arm64]}}]`: "",
		`files: [{source: URL/altered/a+1.tar, shasumFrom: "URL/sums?hunter2", extractPath: bin/a, target: /a}]`:                 "damaged or altered",
		`files: [{source: local, shasumFrom: URL/sums, target: /a}]`:                                                             "damaged or altered",
		`files: [{source: URL/unlisted, shasumFrom: URL/sums, target: /a}]`:                                                      "holds no SHA-256 of unlisted",
		`files: [{source: URL/a+1.tar, shasumFrom: "URL/lost?hunter2", target: /a}]`:                                             "404",
		`files: [{source: "URL/a+1.tar?hunter2", target: /a}]`:                                                                   "no checksum:\n  spec.config.files[0]",
		`charts: [{name: c, source: URL/a+1.tar}]`:                                                                               "no checksum:\n  spec.config.charts[0]",
		`charts: [{name: c, source: URL/altered/a+1.tar, shasumFrom: URL/sums}]`:                                                 "damaged or altered",
	} {
		dir := t.TempDir()
		definition := "metadata: {name: edge, source: 'URL/repo'}\nspec: {type: k3s, version: 1.35.3-k3s1, config: {" + config + "}}"
		save(t, dir, "distro.yaml", []byte(strings.ReplaceAll(definition, "URL", strings.Replace(server.URL, "//", "//me:hunter2@", 1))))
		save(t, dir, "sums", []byte(files["/sums"]))
		save(t, dir, "local", []byte("local"))
		var progress strings.Builder
		built, err := build.Create(t.Context(), build.Options{Dir: dir, Output: dir + "/p.tar", Architectures: []string{"amd64"}, Progress: &progress, Client: source.Client{Transport: server.Client().Transport}})
		if want == "" {
			must(t, err)
		} else {
			wantError(t, err, want)
		}
		if content, _ := os.ReadFile(built); strings.Contains(fmt.Sprint(err, &progress, string(content)), "hunter2") {
			t.Errorf("%s: a credential is in the package, the progress or %v", config, err)
		}
	}
}
