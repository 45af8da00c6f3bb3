//go:build lab

package acceptance

import (
	"encoding/json"
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

var recordPlans = flag.Bool("record-plans", false, "rewrite the plans in internal/report/summary/testdata")

// previews plans one cluster with each CLI. Only tofu applies, and terraform gets a copy of its state.
type previews struct {
	*site
	tofu, terraform *workspace
	// paths puts stand-ins for the paths of this machine.
	paths *strings.Replacer
}

// preview is a plan, and what plan-summary relies on it to say.
type preview struct {
	name string
	edit func(*config)
	args []string
	// want is a pattern for the plan's outline.
	want string
}

// TestPreviews makes the plans that internal/report/summary is tested with. To store them anew:
//
//	ACCEPTANCE_SOAK=1 go test -tags lab ./acceptance -run TestPreviews -record-plans
//	go test ./internal/report/summary -update
func TestPreviews(t *testing.T) {
	soakOnly(t)
	s := newSite(t, rancher("k3s"), "previews", lab.Options{Controllers: 1, Workers: 2})
	newer := s.release(t, "new")
	base := s.config("c1", "w1", "w2").with(t, func(c *config) {
		c.Provider.ConnectTimeout = "15s"
		c.Cluster.OnDestroy, c.Cluster.Timeout, c.Cluster.EngineConfig = "uninstall", "8m", "kubelet-arg: [max-pods=60]"
		c.Cluster.Hosts["w2"].InstanceID = "first"
	})
	p := &previews{
		site: s, tofu: s.workspace(t, "tofu", base),
		terraform: &workspace{site: s, dir: s.path("terraform"), cli: s.launcher(t, "terraform", s.path("terraform"))},
		paths:     strings.NewReplacer(s.pkg, "old.tar.zst", newer, "new.tar.zst", s.lab.KeyPath, "id_ed25519", s.dir, "."),
	}
	p.terraform.write(t, base)
	p.terraform.run("init").mustSucceed(t)

	p.check(t, base,
		preview{"create", asIs, nil, `^create changes=c1 w1 w2 disrupted= `},
		preview{"create-unknown", lateHosts, nil, `^create changes= disrupted= unreachable= unknown=true`},
	)
	p.apply(t, base)
	p.check(t, base,
		preview{"no-op", asIs, nil, `^no-op changes=c1 w1 w2 `},
		preview{"upgrade", func(c *config) { c.Cluster.Package = newer }, nil, `^update changes=c1 w1 w2 disrupted=c1 w1 w2 `},
		preview{"removal", func(c *config) { c.Cluster.Hosts["w2"].State = "absent" }, nil, `^update .* disrupted=w2 `},
		preview{"replacement", func(c *config) { c.Cluster.Hosts["w2"].InstanceID = "${terraform_data.vm.id}"; c.Extra = machine }, nil, `^update .* disrupted=w2 `},
		preview{"modules", p.inModules(t), nil, `^no-op `},
		preview{"unknown", lateHosts, nil, `^update changes= disrupted= unreachable= unknown=true`},
		preview{"sensitive", sensitiveLabel, nil, `^update changes=w1 disrupted= `},
		preview{"destroy", asIs, []string{"-destroy"}, `^delete `},
		preview{"import", p.importAs, nil, `^(update|no-op) `},
	)

	s.sh(t, "w1", `sed -i s/max-pods=60/max-pods=61/ "$1"`, s.engine.configFile)
	s.sh(t, "c1", `chmod 666 "$1"`, s.engine.configFile)
	p.check(t, base, preview{"drift", asIs, nil, `^update changes=c1 w1 disrupted=w1 `})
	s.sh(t, "w1", `sed -i s/max-pods=61/max-pods=60/ "$1"`, s.engine.configFile)
	s.sh(t, "c1", `chmod 600 "$1"`, s.engine.configFile)

	must(t, s.lab.Stop(s.ctx, "w2"))
	base.Provider.ConnectTimeout = "5s"
	p.check(t, base,
		preview{"unreachable", asIs, nil, ` unreachable=w2 `},
		preview{"refresh-only", asIs, []string{"-refresh-only"}, `^$`},
	)

	base.Cluster.OnDestroy = "forget"
	p.apply(t, base)
	p.check(t, base, preview{"forget", asIs, []string{"-destroy"}, `^delete `})
}

// lateHosts makes all of hosts unknown, which the CLI accepts only if they are of one type.
func lateHosts(c *config) {
	c.Provider.DriftDetection, c.LateHosts, c.Cluster.Hosts["w2"].InstanceID = "manifest", true, ""
}

// inModules adds clusters with count, in a module with for_each, on machines that do not exist yet.
func (p *previews) inModules(t *testing.T) func(*config) {
	writeFile(t, p.path("edge", "main.tf"), fmt.Sprintf(`terraform {
  required_providers {
    cargoship = { source = %q }
  }
}

%s

resource "cargoship_cluster" "edge" {
  count   = 1
  name    = "edge"
  package = %q
  hosts   = { n1 = { address = terraform_data.vm.id, role = "controller+worker" } }
}
`, providerSource, machine, p.pkg), 0o644)
	return func(c *config) {
		c.Provider.DriftDetection = "manifest"
		c.Extra = "module \"site\" {\n  source   = \"../edge\"\n  for_each = toset([\"eu\", \"us\"])\n}\n"
	}
}

const machine = `resource "terraform_data" "vm" {}`

// sensitiveLabel makes the provider repeat a sensitive value in changes, where the CLI does not mark it.
func sensitiveLabel(c *config) {
	c.Cluster.Hosts["w1"].Labels = map[string]string{"tenant": "${var.tenant}", "tier": "web"}
	c.Extra = "variable \"tenant\" {\n  default   = \"" + secret + "\"\n  sensitive = true\n}\n"
}

// importAs imports the cluster a second time, into a resource with for_each.
func (p *previews) importAs(c *config) {
	var hosts strings.Builder
	for name, h := range p.lab.Hosts {
		if c.Cluster.Hosts[name] != nil {
			fmt.Fprintf(&hosts, "    %s = { address = %q, role = %q }\n", name, h.Address, h.Role)
		}
	}
	c.Extra = fmt.Sprintf(`
import {
  to = cargoship_cluster.found["eu"]
  id = "ssh://%s"
}

resource "cargoship_cluster" "found" {
  for_each      = toset(["eu"])
  name          = "test"
  load_balancer = %q
  hosts = {
%s  }
}
`, p.lab.Hosts["c1"].Address, c.Cluster.LoadBalancer, hosts.String())
}

func (p *previews) apply(t *testing.T, c config) {
	t.Helper()
	p.tofu.apply(t, c)
	writeFile(t, p.terraform.statePath(), readFile(t, p.tofu.statePath()), 0o600)
}

var absolutePath = regexp.MustCompile(`"/[^"]*`)

func (p *previews) check(t *testing.T, base config, all ...preview) {
	for _, v := range all {
		for _, w := range []*workspace{p.tofu, p.terraform} {
			name := filepath.Join(filepath.Base(w.cli), v.name)
			t.Run(name, func(t *testing.T) {
				w.write(t, base.with(t, v.edit))
				w.run("get").mustSucceed(t)
				saved := plan{result: w.run("plan", append([]string{"-out", planFile}, v.args...)...).mustSucceed(t)}
				text := p.paths.Replace(w.run("show", "-json", planFile).mustSucceed(t).stdout)
				if path := absolutePath.FindString(text); path != "" {
					t.Errorf("the plan holds the path %s", path)
				}
				if *recordPlans {
					writeFile(t, filepath.Join("../internal/report/summary/testdata", name+".json"), text, 0o644)
				}
				must(t, json.Unmarshal([]byte(text), &saved.json))
				if got := saved.outline(t); !regexp.MustCompile(v.want).MatchString(got) {
					t.Errorf("the plan is %q, want %q", got, v.want)
				}
			})
		}
	}
}

// outline describes the plan's first cluster in a line, and is empty if there is none.
func (p plan) outline(t *testing.T) string {
	t.Helper()
	for _, r := range p.json.ResourceChanges {
		if r.Type != "cargoship_cluster" {
			continue
		}
		var v clusterValues
		must(t, json.Unmarshal([]byte(toJSON(t, r.Change.After)), &v))
		return fmt.Sprintf("%s changes=%s disrupted=%s unreachable=%s unknown=%t", p.action(t, r.Address), v.changedHosts(),
			strings.Join(v.Disrupted, " "), strings.Join(v.Unreachable, " "), strings.Contains(toJSON(t, r.Change.AfterUnknown), `"disrupted_hosts":true`))
	}
	return ""
}
