//go:build lab

package acceptance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"terraform-provider-cargoship/internal/bundle/build"
	"terraform-provider-cargoship/lab"
)

// keptKubeconfig has every plan read the credentials, as a Kubernetes provider's block would.
const keptKubeconfig = `ephemeral "cargoship_kubeconfig" "admin" {
  nodes      = cargoship_cluster.test.nodes
  cluster_id = cargoship_cluster.test.id
}
`

// newPair is a cluster of one controller and one worker, with a spare machine.
func newPair(t *testing.T, e engine, name string) *years {
	s := newSite(t, e, name, lab.Options{Controllers: 1, Workers: 2})
	y := &years{life: &life{site: s, members: []string{"c1", "w1"}}, live: e.live, controllers: []string{"c1"}}
	y.applied = s.config(y.members...).with(t, func(c *config) {
		c.Cluster.EngineConfig, c.Cluster.Manifests = fmt.Sprintf(y.live.maxPods, 60), map[string]string{"first": configMap("first", "one")}
		c.Cluster.Hosts["w1"].InstanceID, c.Cluster.Hosts["c1"].Environment = "first", map[string]string{"SITE": "lab"}
		c.Cluster.Registries = map[string]registryBlock{testRegistry: {Mirrors: []string{"mirror.cargoship.test"}}}
	})
	y.ws = s.workspace(t, "main", y.applied)
	y.ws.apply(t, y.applied)
	y.uid = y.clusterUID(t)
	return y
}

func TestMistakesLeaveTheClusterUp(t *testing.T) {
	t.Parallel()
	for _, e := range sample("upstream") {
		t.Run(e.distro, func(t *testing.T) {
			t.Parallel()
			y := newPair(t, e, "mistakes")
			for _, s := range []season{
				{name: "a manifest that the API would reject", run: (*years).rejectedManifests},
				{name: "a package whose engine could not run", run: (*years).brokenPackages},
				{name: "a new host that is unfit", run: (*years).unfitHost},
				{name: "what would stop a drain", run: (*years).drainBlockers},
				{name: "a deleted object", run: (*years).deletedObject},
				{name: "what a reviewer is shown", run: (*years).reviewerSees},
				{name: "an address that is not known yet", run: (*years).unknownAddress},
				{name: "a value in another type", run: (*years).respelledValues},
				{name: "a misspelt flag", run: (*years).misspeltFlag},
				{name: "a deleted program", run: (*years).deletedProgram},
			} {
				t.Run(s.name, func(t *testing.T) {
					s.run(y, t)
					y.serves(t)
				})
			}
			y.ws.emptyPlan(t, y.applied)
		})
	}
}

// serves fails unless the API answers at the first try.
func (y *years) serves(t *testing.T) {
	t.Helper()
	_, err := y.kubectlOn(t, "c1", "get", "--raw", "/readyz")
	must(t, err)
}

func (y *years) isKubeadm() bool { return y.engine.distro == kubeadm.distro }

func (y *years) respelledValues(t *testing.T) {
	declared, written := `kubelet: {maxPods: "120"}`, "maxPods: 120"
	if !y.isKubeadm() {
		declared, written = "etcd-snapshot-compress: yes", "etcd-snapshot-compress: true"
	}
	y.update(t, func(c *config) { c.Cluster.EngineConfig = declared })
	y.sh(t, "c1", `grep -qx "$1" "$2"`, written, y.live.podsFile)
	y.settled(t)
}

func (y *years) misspeltFlag(t *testing.T) {
	y.restarts(t, 0, []string{"w1"}, func() {
		y.ws.tryApply(t, y.applied.with(t, func(c *config) {
			c.Cluster.EngineConfig += "\n" + strings.Replace(y.live.eventTTL, "event-ttl", "event-tll", 1)
		})).mustRefuse(t, `Host c1: [^.]{0,40}unknown flag: --event-tll The change was taken back`)
	})
	y.serves(t)
	y.settled(t)
}

func deployment(namespace, spec string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: %s}, spec: {%s, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: %q}]}}}}`, namespace, spec, workloadImage())
}

func (y *years) rejectedManifests(t *testing.T) {
	const namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: fresh}}\n---\n"
	with := func(text string) config {
		return y.applied.with(t, func(c *config) { c.Cluster.Manifests["web"] = configMap("before", "x") + "---\n" + text })
	}
	y.onlyReads(t, y.members, func() {
		for text, want := range map[string]string{
			deployment("default", "replica: 3"):                    `Deployment default/web, in manifests\["web"\]: spec.replica is no known field`,
			deployment("default", "replicas: "+secret):             `spec.replicas must be of type numeric`,
			namespace + deployment("fresh", "replicas: -1"):        `Deployment fresh/web.*spec.replicas: Invalid value`,
			deployment("frseh", "replicas: 1"):                     `its namespace does not exist`,
			"{apiVersion: v1, kind: Servcie, metadata: {name: a}}": `Servcie a.*no such kind`,
			configMap("large", strings.Repeat("x", 1<<20+1)):       `ConfigMap default/large.*over the limit of 1.0 MiB`,
		} {
			r := y.ws.tryPlan(t, with(text))
			r.mustRefuse(t, want)
			mustSay(t, "the error's place", r.stderr, "manifests = ")
			equal(t, "a value is quoted", strings.Contains(prose(r.stderr), secret), false)
		}
		// Each of these needs the one before it, which a dry run does not store.
		p := y.ws.plan(t, with(shopManifest+deployment("shop", "paused: yes")+"\n---\n{apiVersion: example.test/v1, kind: Thing, metadata: {name: one}}"))
		equal(t, "warnings", len(p.after(t).Warnings), 0)
	})
	equal(t, "an object of a dry run", y.configMapValue(t, "before"), "")
}

func (y *years) deletedObject(t *testing.T) {
	y.update(t, func(c *config) {
		c.Cluster.Manifests["first"] += fmt.Sprintf(`---
{apiVersion: batch/v1, kind: Job, metadata: {name: once}, spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: a, image: %q}]}}}}`,
			workloadImage())
	})
	y.kubectl(t, "delete", "configmap/first", "job/once")
	y.restarts(t, 0, y.members, func() {
		_, planned := y.change(t, []string{"c1"}, asIs)
		mustSay(t, "the change", planned.Changes["c1"], "restore ConfigMap default/first")
	})
	equal(t, "its value", y.configMapValue(t, "first"), "one")
	equal(t, "jobs", y.kubectl(t, "get", "jobs", "-o", "name"), "")
}

func (y *years) brokenPackages(t *testing.T) {
	program := y.live.binary
	for name, c := range map[string]struct {
		edit func(target string, file map[string]any) (keep bool)
		want string
	}{
		"no-unit": {func(target string, _ map[string]any) bool {
			return !strings.HasSuffix(target, y.live.serverUnit+".service")
		}, "controller no " + y.live.serverUnit + ".service"},
		"no-program": {func(target string, file map[string]any) bool {
			if target == program {
				file["source"] = writeFile(t, y.path("page.html"), "<html>Not Found</html>", 0o755)
			}
			return true
		}, program + " is not a Linux program"},
	} {
		dir := y.path(name)
		must(t, os.MkdirAll(dir, 0o755))
		must(t, lab.Definition(y.ctx, y.engine.packaged(), "old", dir))
		var definition map[string]any
		must(t, yaml.Unmarshal([]byte(readFile(t, filepath.Join(dir, "distro.yaml"))), &definition))
		contents := definition["spec"].(map[string]any)["config"].(map[string]any)
		system := contents["os"].(map[string]any)
		system["files"] = slices.DeleteFunc(system["files"].([]any), func(file any) bool {
			return !c.edit(file.(map[string]any)["target"].(string), file.(map[string]any))
		})
		delete(contents, "imageConfig")
		writeFile(t, filepath.Join(dir, "distro.yaml"), toJSON(t, definition), 0o644)

		out, err := exec.CommandContext(y.ctx, providerBinary, "package", "create", dir, "-o", dir+".tar").CombinedOutput()
		equal(t, name+": package create failed", err != nil, true)
		mustSay(t, name+": package create", string(out), c.want)

		// As another tool, or an earlier release, would build it.
		unchecked, err := build.Create(y.ctx, build.Options{Dir: dir, Output: dir + ".tar"})
		must(t, err)
		y.refused(t, func(block *clusterBlock) { block.Package = unchecked }, c.want)
		must(t, os.Remove(unchecked))
	}
}

func (y *years) unfitHost(t *testing.T) {
	joined := y.applied.with(t, func(c *config) { c.Cluster.Hosts["w2"] = y.host("w2") })
	leftover, text, want := "/etc/default/kubelet", "KUBELET_EXTRA_ARGS=--hostname-override=oldname", `would join as "oldname"`
	if !y.isKubeadm() {
		leftover, text, want = y.live.workerFile+".d/old.yaml", "node-name: oldname", "old.yaml sets node-name"
	}
	const write = `mkdir -p "${1%/*}"; echo "$2" >"$1"`
	for _, c := range []struct{ spoil, mend, want string }{
		{"systemd-run -q -u squatter systemd-socket-activate -l 10250 true; until grep -q ':280A ' /proc/net/tcp /proc/net/tcp6; do sleep 0.1; done",
			"systemctl stop squatter", "needs TCP port 10250"},
		{"mount -o bind,ro /usr/local/bin /usr/local/bin", "umount /usr/local/bin", "/usr/local/bin is read-only"},
		{write, `rm "$1"`, want},
	} {
		y.sh(t, "w2", c.spoil, leftover, text)
		y.onlyReads(t, []string{"w2"}, func() { y.ws.tryPlan(t, joined).mustRefuse(t, "Host w2: .*"+c.want) })
		y.sh(t, "w2", c.mend, leftover)
	}
	y.sh(t, "w2", write, y.live.workerFile, "debug: true")
	y.ws.tryPlan(t, joined).mustSucceed(t).mustWarn(t, "Files on the host will be replaced.*Host w2: it has its own "+y.live.workerFile)
}

func (y *years) drainBlockers(t *testing.T) {
	upgrade := y.applied.with(t, func(c *config) { c.Cluster.Package = y.release(t, "new") })
	y.kubectl(t, "run", "debugging", "--image", workloadImage(), "--overrides", `{"spec":{"nodeName":"w1"}}`)
	y.ws.tryPlan(t, upgrade).mustRefuse(t, "Host w1: no controller would make default/debugging again")
	y.kubectl(t, "delete", "pod", "debugging", "--now")

	y.kubectl(t, "create", "deployment", "guarded", "--image", workloadImage())
	y.kubectl(t, "create", "poddisruptionbudget", "guarded", "--selector", "app=guarded", "--max-unavailable", "0")
	y.kubectl(t, "wait", "poddisruptionbudget/guarded", "--for", "jsonpath={.status.expectedPods}=1")
	mustSay(t, "warnings", fmt.Sprint(y.ws.plan(t, upgrade).after(t).Warnings), "{api_interrupted [c1]} {budget_blocks []}")
	if summary := y.ws.summary(t); !regexp.MustCompile(`(?s)API will be interrupted.*allows no eviction.*default/guarded.*\*\*Restart`).MatchString(summary) {
		t.Errorf("the warnings do not come first in %s", summary)
	}
	y.kubectl(t, "delete", "deployment/guarded", "poddisruptionbudget/guarded")
}
