package cli

import (
	"archive/tar"
	"compress/gzip"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func run(t *testing.T, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	var out, problems strings.Builder
	code = Run(t.Context(), "1.2.3", args, strings.NewReader(""), &out, &problems)
	return code, out.String(), problems.String()
}

func TestCreatePrintsAPathThatInspectVerifies(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CACHE_HOME", dir)
	const definition = `metadata: {name: edge}
spec:
  type: upstream
  version: 1.34.3
  config:
    os:
      kernel: [overlay]
      files: [{source: distro.yaml, target: /etc/copy, selector: {package: binary, profile: worker}}]
`
	if err := os.WriteFile(filepath.Join(dir, "distro.yaml"), []byte(definition), 0o644); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, "cargoship-edge-multi.tar.zst")
	if code, stdout, stderr := run(t, "package", "create", dir, "-o", dir, "--arch", "arm64,amd64"); code != 0 || stdout != path+"\n" {
		t.Fatalf("exit %d, %q, %q", code, stdout, stderr)
	}
	_, stdout, stderr := run(t, "package", "inspect", path)
	for _, want := range []string{"upstream 1.34.3", "amd64, arm64", "sha256:", "/etc/copy  worker, binary"} {
		if !strings.Contains(stdout, want) {
			t.Errorf("no %q in %s%s", want, stdout, stderr)
		}
	}
	key := filepath.Join(dir, "cosign.pub")
	for content, want := range map[string]string{"": "not in PEM form", newPublicKey(t): "not signed"} {
		if err := os.WriteFile(key, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		if code, _, stderr := run(t, "package", "inspect", path, "--public-key", key); code != exitFailed || !strings.Contains(stderr, want) {
			t.Errorf("exit %d, %q, want %q", code, stderr, want)
		}
	}
	if err := os.Truncate(path, 100); err != nil {
		t.Fatal(err)
	}
	if code, stdout, stderr := run(t, "package", "inspect", path); code != exitFailed || stdout != "" || !strings.Contains(stderr, "truncated") {
		t.Errorf("exit %d, %q, %q", code, stdout, stderr)
	}
}

func newPublicKey(t *testing.T) string {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	der, err := x509.MarshalPKIXPublicKey(key.Public())
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))
}

func TestInitWritesToTheWorkingDirectoryOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	code, stdout, stderr := run(t, "package", "init", "k3s", "v1.35.3+k3s1", "--arch", "arm64")
	definition, _ := os.ReadFile("distro.yaml")
	if code != 0 || !strings.Contains(stdout, "distro.yaml\n") || !strings.Contains(stderr, "package create .") || !strings.Contains(string(definition), "k3s-arm64") {
		t.Fatalf("exit %d, %q, %q, %s", code, stdout, stderr, definition)
	}
	if code, _, stderr := run(t, "package", "init", "rke2", "v1.35.3+rke2r1"); code != exitFailed || !strings.Contains(stderr, "already exists") {
		t.Errorf("exit %d, %q", code, stderr)
	}
}

func TestMisuseExitsTwoAndPointsToHelp(t *testing.T) {
	for args, want := range map[string]string{
		"pakage":                                 `unknown command "pakage"`,
		"package craete":                         `unknown command "craete"`,
		"package create":                         "the directory that holds distro.yaml",
		"package init k3s":                       "a distro, a version",
		"package inspect a b":                    "got 2",
		"package create . --registry-override a": "PREFIX=REPLACEMENT",
		"version --loud":                         "unknown flag",
	} {
		code, stdout, stderr := run(t, strings.Fields(args)...)
		if code != exitUsage || stdout != "" || !strings.Contains(stderr, want) || !strings.Contains(stderr, "--help") {
			t.Errorf("%s: exit %d, %q, %q", args, code, stdout, stderr)
		}
	}
}

func TestHelpAndVersionGoToStdout(t *testing.T) {
	for args, want := range map[string]string{"version": "1.2.3", "--version": "1.2.3", "help": "package", "help package create": "--arch", "package": "inspect"} {
		if code, stdout, _ := run(t, strings.Fields(args)...); code != 0 || !strings.Contains(stdout, want) {
			t.Errorf("%s: exit %d, %q", args, code, stdout)
		}
	}
}

func TestInspectShowsWhatDependsOnValues(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CACHE_HOME", dir)
	for name, content := range map[string]string{
		"values.yaml": "shop: {enabled: true}",
		"shop.tgz":    emptyChart(t),
		"distro.yaml": `metadata: {name: edge}
spec:
  type: k3s
  version: 1.34.3-k3s1
  values: {files: [values.yaml]}
  config:
    files: [{source: values.yaml, target: /etc/motd, selector: {when: .banner}}]
    charts: [{name: shop, source: shop.tgz, version: 1.2.0, when: .shop.enabled}]
`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	_, path, built := run(t, "package", "create", dir, "-o", dir)
	_, stdout, stderr := run(t, "package", "inspect", strings.TrimSpace(path))
	for _, want := range []string{"all hosts, when .banner", "shop 1.2.0, when .shop.enabled", "Default values:\n  shop:\n    enabled: true\n"} {
		if !strings.Contains(stdout, want) {
			t.Errorf("no %q in %s%s%s", want, stdout, stderr, built)
		}
	}
}

func emptyChart(t *testing.T) string {
	var chart strings.Builder
	compressed := gzip.NewWriter(&chart)
	archive := tar.NewWriter(compressed)
	if err := errors.Join(archive.WriteHeader(&tar.Header{Name: "shop/Chart.yaml"}), archive.Close(), compressed.Close()); err != nil {
		t.Fatal(err)
	}
	return chart.String()
}

func TestAShellIsToldHowToCompleteCommands(t *testing.T) {
	for typed, want := range map[string]string{
		"completion bash": "__start_terraform-provider-cargoship", "__complete package s": "sign\t", "__complete package init k": "k3s\n",
		"__complete plan-summary --fail-on r": "removal\n",
	} {
		if code, stdout, _ := run(t, strings.Fields(typed)...); code != 0 || !strings.Contains(stdout, want) {
			t.Errorf("%s: exit code %d, and no %q in %.200q", typed, code, want, stdout)
		}
	}
}

func TestSignNamesWhatIsWrongWithAKeyAndNeverQuotesIt(t *testing.T) {
	const locked = "-----BEGIN ENCRYPTED SIGSTORE PRIVATE KEY-----\nc2VjcmV0\n-----END ENCRYPTED SIGSTORE PRIVATE KEY-----\n"
	t.Setenv("LOCKED", locked)
	t.Setenv("PUBLIC", newPublicKey(t))
	t.Setenv("COSIGN_PASSWORD", "wrong")
	for key, want := range map[string]string{
		"": "give the private key", "env://PUBLIC": "give cosign.key", "env://LOCKED": "password does not open", "env://UNSET_KEY": "is empty",
		"awskms:///key": "key service", locked: "no such file",
	} {
		if code, _, stderr := run(t, "package", "sign", "edge.tar", "--key", key); code != 1 || !strings.Contains(stderr, want) || strings.Contains(stderr, "c2VjcmV0") {
			t.Errorf("%q: exit code %d, %s", key, code, stderr)
		}
	}
}

func TestInitForNoArchitectureIsRefused(t *testing.T) {
	if code, _, stderr := run(t, "package", "init", "k3s", "v1.35.3+k3s1", t.TempDir(), "--arch", ""); code != exitFailed || !strings.Contains(stderr, "--arch is empty") {
		t.Errorf("exit %d, %s", code, stderr)
	}
}
