//go:build lab

package acceptance

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// guardedPreamble plans in manifest mode, so that no host is dialled.
const guardedPreamble = `terraform {
  required_providers {
    cargoship = { source = "terraform.local/cargoship/cargoship" }
  }
}

variable "secret" {
  type      = string
  ephemeral = true
}

provider "cargoship" {
  drift_detection     = "manifest"
  package_credentials = %s
}
`

// guardedCluster has the nodes of the released state.
const guardedCluster = `
resource "cargoship_cluster" "prod" {
  name    = "prod"
  package = %s
  hosts = {
    c1 = { address = "127.0.0.11", private_address = "10.213.0.11", role = "controller" }
    w1 = { address = "127.0.0.21", private_address = "10.213.0.21", role = "worker" }
    w2 = { address = "127.0.0.22", private_address = "10.213.0.22", role = "worker" }
  }
}
`

const guardedDataSource = "\ndata \"cargoship_package\" \"edge\" {\n  source = %s\n}\n"

// guardedPackage is a package on a web server that asks for the password in TF_VAR_secret.
type guardedPackage struct {
	*workspace
	// url and withLogin are HCL strings, and credentials is the value of package_credentials.
	url, withLogin, credentials string
}

func newGuardedPackage(t *testing.T) guardedPackage {
	t.Helper()
	s := &site{ctx: testContext(t), dir: t.TempDir()}
	writeFile(t, s.path("source", "k3s"), "#!/bin/sh\n", 0o644)
	writeFile(t, s.path("source", "distro.yaml"), `metadata: {name: edge, architecture: amd64}
spec: {type: k3s, version: 1.34.3-k3s1, config: {os: {files: [
  {source: k3s, target: /usr/local/bin/k3s, executable: true, selector: {package: binary}},
  {source: k3s, target: /etc/systemd/system/k3s.service, selector: {package: binary}}]}}}`, 0o644)
	s.runHere(t, providerBinary, "package", "create", s.path("source"), "-o", s.path("edge.tar"))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != secret {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.ServeFile(w, r, s.path("edge.tar"))
	}))
	t.Cleanup(server.Close)
	host := server.Listener.Addr().String()
	g := guardedPackage{
		workspace:   s.registryWorkspace(t, host),
		url:         fmt.Sprintf(`"http://%s/edge.tar"`, host),
		withLogin:   fmt.Sprintf(`"http://ops:%s@%s/edge.tar"`, secret, host),
		credentials: fmt.Sprintf(`{ %q = { username = "ops", password = var.secret } }`, host),
	}
	g.configure(t, "null", "")
	g.run("init").mustSucceed(t)
	return g
}

func (g guardedPackage) configure(t *testing.T, credentials, blocks string) {
	t.Helper()
	writeFile(t, filepath.Join(g.dir, "main.tf"), fmt.Sprintf(guardedPreamble, credentials)+blocks, 0o644)
}

// discreet runs the CLI, and fails if it prints the password.
func (g guardedPackage) discreet(t *testing.T, command string, args ...string) result {
	t.Helper()
	r := g.run(command, args...)
	if strings.Contains(r.String(), secret) {
		t.Errorf("the password shows in %s", r)
	}
	return r
}

func (g guardedPackage) mustStoreNoPassword(t *testing.T) {
	t.Helper()
	stored := readFile(t, g.statePath()) + readFile(t, filepath.Join(g.dir, "trace.log"))
	saved, err := zip.OpenReader(filepath.Join(g.dir, planFile))
	must(t, err)
	defer saved.Close()
	for _, f := range saved.File {
		data, err := fs.ReadFile(saved, f.Name)
		must(t, err)
		stored += string(data)
	}
	equal(t, "the password is in state, the saved plan or the log", strings.Contains(stored, secret), false)
}

func TestALoginInAPackageURLIsRefusedAndNoQueryIsQuoted(t *testing.T) {
	g := newGuardedPackage(t)
	for _, block := range []string{guardedCluster, guardedDataSource} {
		g.configure(t, "null", fmt.Sprintf(block, g.withLogin))
		g.discreet(t, "validate").mustRefuse(t, "Credentials in a package URL", "package_credentials")

		g.configure(t, "null", fmt.Sprintf(block, strings.Replace(g.url, ".tar", ".tar?sig="+secret, 1)))
		g.discreet(t, "validate").mustRefuse(t, "Credentials in a package URL", "signed query")

		g.configure(t, "null", fmt.Sprintf(block, strings.Replace(g.url, ".tar", ".tar?ref="+secret, 1)))
		g.discreet(t, "plan").mustRefuse(t, "401", "package_credentials")

		// The URL is not known until the apply.
		g.configure(t, "null", `resource "terraform_data" "late" {}`+fmt.Sprintf(block, `terraform_data.late.id == "" ? "" : `+g.withLogin))
		g.discreet(t, "apply", "-auto-approve").mustRefuse(t, "Credentials in a package URL")
		equal(t, "the password is in state", strings.Contains(readFile(t, g.statePath()), secret), false)
		must(t, os.Remove(g.statePath()))
	}
}

func TestPackageCredentialsOpenAPackageAndAreStoredNowhere(t *testing.T) {
	g := newGuardedPackage(t)
	late := strings.Replace(g.credentials, `"ops"`, "terraform_data.late.id", 1)
	g.configure(t, late, `resource "terraform_data" "late" {}`+fmt.Sprintf(guardedCluster, g.url))
	r := g.discreet(t, "plan").mustSucceed(t)
	r.mustMatch(t, r.stdout, []string{`package_digest = \(known after apply\)`})

	g.configure(t, g.credentials, fmt.Sprintf(guardedCluster, g.url))
	r = g.discreet(t, "plan").mustSucceed(t)
	r.mustMatch(t, r.stdout, []string{`package_digest = "sha256:`})

	g.configure(t, g.credentials, fmt.Sprintf(guardedDataSource, g.url))
	g.discreet(t, "plan", "-out", planFile).mustSucceed(t)
	g.discreet(t, "apply", planFile).mustSucceed(t)
	g.mustStoreNoPassword(t)

	variable := "CARGOSHIP_PACKAGE_CREDENTIALS=" + strings.NewReplacer(" =", ":", "username", `"username"`, "password", `"password"`, "var.secret", toJSON(t, secret)).Replace(g.credentials)
	g.site.command(t, "", []string{"HOME=" + g.site.dir, variable}, providerBinary, "package", "inspect", strings.Trim(g.url, `"`))
	g.configure(t, "null", fmt.Sprintf(guardedDataSource, g.url))
	g.site.command(t, g.dir, append(os.Environ(), variable, "TF_VAR_secret=unused"), g.cli, "plan")
}

func TestALoginThatAnEarlierReleaseStoredLeavesStateUnseen(t *testing.T) {
	g := newGuardedPackage(t)
	released := readFile(t, "../provider/testdata/released/v0.1.0/state.json")
	writeFile(t, g.statePath(), strings.NewReplacer(`"k3s-1.34.3.tar.zst"`, g.withLogin, `"address": "10.213.0.`, `"address": "127.0.0.`).Replace(released), 0o600)
	g.configure(t, g.credentials, fmt.Sprintf(guardedCluster, g.url))

	g.discreet(t, "plan").mustSucceed(t)
	g.discreet(t, "plan", "-refresh-only", "-out", planFile).mustSucceed(t)
	g.discreet(t, "show", "-json", planFile).mustSucceed(t)
	g.discreet(t, "apply", planFile).mustSucceed(t)
	g.mustStoreNoPassword(t)
	equal(t, "state has the URL", strings.Contains(readFile(t, g.statePath()), g.url), true)
}
