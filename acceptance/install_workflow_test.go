//go:build lab

package acceptance

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/lab"
)

// previewsPullRequest runs the steps of the GitHub workflow as a runner does, but for that which comments.
func (s *site) previewsPullRequest(t *testing.T, applied config) {
	var workflow struct {
		Jobs struct {
			Preview struct {
				Env   map[string]string
				Steps []struct{ Name, Run string }
			}
		}
	}
	must(t, yaml.Unmarshal([]byte(readFile(t, "../examples/github-actions/preview.yml")), &workflow))
	server := httptest.NewServer(http.FileServer(http.Dir(s.path("dist", providerSource))))
	defer server.Close()

	dir, runner, archive := s.path("pull-request"), s.path("runner"), s.released("linux_amd64.zip")
	must(t, os.RemoveAll(filepath.Join(dir, ".terraform")))
	applied.Cluster.Hosts["c1"].Labels = map[string]string{"tier": "web"}
	writeFile(t, filepath.Join(dir, "main.tf"), applied.hcl(t), 0o644)
	mustSay(t, "the lock file", readFile(t, filepath.Join(dir, ".terraform.lock.hcl")), "h1:")
	paths := writeFile(t, filepath.Join(runner, "path"), filepath.Dir(s.tool(t, "tofu"))+"\n", 0o644)
	env := []string{
		"HOME=" + runner, "RUNNER_TEMP=" + runner, "GITHUB_PATH=" + paths,
		"URL=" + server.URL + "/" + filepath.Base(archive), "SHA256=" + digest.Sum(readFile(t, archive)),
	}
	for name, value := range workflow.Jobs.Preview.Env {
		env = append(env, name+"="+value)
	}
	for _, step := range workflow.Jobs.Preview.Steps {
		if step.Run != "" && step.Name != "Comment" {
			path := "PATH=" + strings.ReplaceAll(readFile(t, paths), "\n", ":") + "/usr/bin:/bin"
			s.command(t, dir, append(env, path), "bash", "-eo", "pipefail", "-c", step.Run)
		}
	}
	mustSay(t, "the summary", readFile(t, filepath.Join(dir, "summary.md")), "manifest mode", "1 host changed without a restart", "tier")
}

// appliesPlatform has HashiCorp's own providers.
func (s *site) appliesPlatform(t *testing.T) {
	mirror := s.path("providers")
	must(t, lab.Mirror(mirror, providerBinary))
	for name, version := range map[string]string{"helm": lab.HelmProvider, "kubernetes": lab.KubernetesProvider} {
		dir := filepath.Join(mirror, "registry.opentofu.org/hashicorp", name, version, "linux_amd64")
		must(t, errors.Join(os.MkdirAll(dir, 0o755), os.Symlink(s.tool(t, "provider-"+name), filepath.Join(dir, "terraform-provider-"+name))))
	}
	must(t, os.CopyFS(s.path("platform"), os.DirFS("../examples/platform")))
	w := &workspace{site: s, dir: s.path("platform"), cli: s.launcher(t, "tofu", s.path("platform"))}
	w.env = []string{"TF_VAR_package=" + s.pkg, "TF_VAR_key_path=" + s.lab.KeyPath, "TF_VAR_machines=" + toJSON(t, s.config("c1").Cluster.Hosts)}
	w.run("init", "-plugin-dir", mirror).mustSucceed(t)
	w.run("plan", "-out", planFile).mustSucceed(t)
	applied := w.run("apply", planFile).mustSucceed(t)

	s.lab.LoadBalancer = s.lab.Hosts["c1"].Address
	equal(t, "the chart's object", s.kubectl(t, "--namespace", "shop", "get", "configmap/greeting", "-o", "jsonpath={.data.text}"), "hello")
	w.run("plan", "-detailed-exitcode").mustSucceed(t)
	w.mustHoldNo(t, []string{"PRIVATE KEY"}, applied.String())
}
