//go:build lab

package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

var driftModes = []string{"live", "manifest"}

// shop is a manifest of a Namespace, and a workload in it that runs the image %q.
const shop = `apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: till, namespace: shop}
spec:
  selector: {matchLabels: {app: till}}
  template:
    metadata: {labels: {app: till}}
    spec: {containers: [{name: till, image: %q}]}
`

// takeover is a cluster that a release made, in the hands of this build.
type takeover struct {
	*site
	ws     *workspace
	hosts  []string
	config config
	// states are what the release stored, by the drift mode of its last run.
	states map[string]string
}

func TestThisBuildTakesOverFromEachRelease(t *testing.T) {
	t.Parallel()
	for _, release := range lab.Releases() {
		for _, e := range sample("upstream", "k3s") {
			t.Run(release.Version+"/"+e.distro, func(t *testing.T) {
				t.Parallel()
				o := newTakeover(t, e, release)
				running, objects := o.processes(t), o.objects(t)
				for _, mode := range driftModes {
					t.Run("nothing to do in "+mode+" mode", func(t *testing.T) { o.nothingToDo(t, mode) })
				}
				for _, mode := range driftModes {
					t.Run("a change applies in "+mode+" mode", func(t *testing.T) { o.smallChange(t, mode) })
				}
				running.mustEqual(t, o.processes(t))
				equal(t, "the workload's objects", o.objects(t), objects)
				o.mustHaveNodes(t, o.hosts...)
			})
		}
	}
}

func newTakeover(t *testing.T, e engine, release lab.Released) *takeover {
	if os.Getenv("ACCEPTANCE_OLD") != "" {
		t.Skip("needs a package that the release made, and ACCEPTANCE_OLD names another")
	}
	// Before the lab is up, so that building them takes nobody's turn.
	provider, err := release.Provider(testContext(t))
	must(t, err)
	pkg, err := release.Package(testContext(t), e.packaged())
	must(t, err)

	s := newSite(t, e, "from-"+strings.ReplaceAll(release.Version, ".", "-"), lab.Options{Controllers: 1, Workers: 1})
	s.pkg = pkg
	o := &takeover{site: s, hosts: []string{"c1", "w1"}, states: map[string]string{}}
	o.config = s.config(o.hosts...).with(t, o.enrich)
	_, err = s.lab.CLIConfig(provider)
	must(t, err)
	o.ws = s.workspace(t, "main", o.config)
	for _, mode := range driftModes {
		o.ws.apply(t, o.in(t, mode))
		o.states[mode] = readFile(t, o.ws.statePath())
	}
	s.eventually(t, func() error {
		_, err := s.kubectlOn(t, "c1", "-n", "shop", "rollout", "status", "deployment/till", "--timeout", "1m")
		return err
	})

	_, err = s.lab.CLIConfig(providerBinary)
	must(t, err)
	must(t, os.Remove(filepath.Join(o.ws.dir, ".terraform.lock.hcl")))
	must(t, os.RemoveAll(filepath.Join(o.ws.dir, ".terraform")))
	o.ws.run("init").mustSucceed(t)
	return o
}

// enrich uses what every release accepts, and leaves its mark on hosts or in state.
func (o *takeover) enrich(c *config) {
	c.Provider.ConnectTimeout = patientTimeout
	c.Cluster.Timeout, c.Cluster.ModifyHosts, c.Cluster.ExportKubeconfig = "8m", true, true
	c.Cluster.TLSSAN = []string{"api.cargoship.test"}
	c.Cluster.EngineConfig = o.engine.live.eventTTL
	c.Cluster.EngineConfigWO, c.Cluster.ValuesWO, c.Cluster.SecretsVersion = o.engine.secretConfig, "password: ${var.secret}-value", "1"
	c.Cluster.Manifests = map[string]string{"shop": fmt.Sprintf(shop, workloadImage()), "note": configMap("note", "released")}
	c.Cluster.Registries = map[string]registryBlock{
		testRegistry: {Mirrors: []string{"https://mirror.cargoship.test"}, Username: "puller", Password: "${var.secret}-password"},
	}
	c.Cluster.Profiles = map[string]nodeBlock{"web": {Labels: map[string]string{"tier": "web"}, EngineConfig: fmt.Sprintf(o.engine.live.maxPods, 60)}}
	for _, h := range c.Cluster.Hosts {
		h.InstanceID, h.Environment = "machine-at-"+h.Address, map[string]string{"SITE": "lab"}
	}
	w1 := c.Cluster.Hosts["w1"]
	w1.Profile, w1.Labels, w1.Taints = "web", map[string]string{"rack": "a"}, []string{"tier=web:PreferNoSchedule"}
	w1.Bastion = &login{Address: o.lab.Hosts["c1"].Address}
}

func (o *takeover) in(t *testing.T, mode string) config {
	t.Helper()
	return o.config.with(t, func(c *config) { c.Provider.DriftDetection = mode })
}

// nothingToDo starts from the release's state. The apply stores this build's refresh, which must satisfy either mode.
func (o *takeover) nothingToDo(t *testing.T, mode string) {
	o.onlyReads(t, o.hosts, func() {
		for _, stored := range driftModes {
			writeFile(t, o.ws.statePath(), o.states[stored], 0o600)
			o.ws.tryPlan(t, o.in(t, mode), "-detailed-exitcode").mustSucceed(t)
		}
		o.ws.apply(t, o.in(t, mode))
		o.settled(t)
	})
}

// smallChange edits a manifest and a label, neither of which restarts anything. In
// manifest mode it starts from what the live one stored.
func (o *takeover) smallChange(t *testing.T, mode string) {
	if mode == "live" {
		writeFile(t, o.ws.statePath(), o.states[mode], 0o600)
	}
	o.config.Cluster.Manifests["note"], o.config.Cluster.Hosts["w1"].Labels["rack"] = configMap("note", mode), mode
	equal(t, "disrupted hosts", fmt.Sprint(o.ws.plan(t, o.in(t, mode)).after(t).Disrupted), "[]")
	o.ws.run("apply", planFile).mustSucceed(t)
	o.eventually(t, func() error {
		if got := o.configMapValue(t, "note"); got != mode {
			return fmt.Errorf("the ConfigMap holds %q, want %q", got, mode)
		}
		return nil
	})
	w1 := o.node(t, "w1")
	equal(t, "labels and taints", w1.Metadata.Labels["rack"]+" "+w1.Metadata.Labels["tier"]+" "+w1.taints(), mode+" web tier=web:PreferNoSchedule")
	o.settled(t)
}

func (o *takeover) settled(t *testing.T) {
	t.Helper()
	for _, mode := range driftModes {
		o.ws.tryPlan(t, o.in(t, mode), "-detailed-exitcode").mustSucceed(t)
	}
	// A plan is also empty when it cannot reach the hosts.
	equal(t, "unreachable hosts", fmt.Sprint(o.ws.stored(t).Unreachable), "[]")
}

// processes maps each process of the engine, containers included, to its start time.
func (o *takeover) processes(t *testing.T) snapshot {
	t.Helper()
	const startTime = 21 // its place in /proc/PID/stat
	shot := snapshot{}
	for _, host := range o.hosts {
		before := len(shot)
		for line := range strings.Lines(o.sh(t, host, "cat /proc/[0-9]*/stat 2>/dev/null || :")) {
			if f := strings.Fields(line); len(f) > startTime && slices.Contains(o.engine.programs, strings.Trim(f[1], "()")) {
				shot[host+":"+f[0]+f[1]] = f[startTime]
			}
		}
		if len(shot) == before {
			t.Fatalf("no process of the engine was found on %s", host)
		}
	}
	return shot
}

// objects are the UIDs of the workload's Namespace, Deployment and pod.
func (o *takeover) objects(t *testing.T) string {
	t.Helper()
	return o.kubectl(t, "get", "namespace", "shop", "-o", "jsonpath={.metadata.uid}") + " " +
		o.kubectl(t, "-n", "shop", "get", "deployments,pods", "-o", "jsonpath={.items[*].metadata.uid}")
}
