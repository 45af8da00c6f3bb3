//go:build lab

package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

func (y *years) drift(t *testing.T) {
	on := func(host, script string, args ...string) func(*testing.T) {
		return func(t *testing.T) { y.sh(t, host, script, args...) }
	}
	api := func(args ...string) func(*testing.T) { return func(t *testing.T) { y.kubectl(t, args...) } }
	unit, file := y.engine.workerUnit, y.live.workerFile
	type field struct {
		name, host string
		change     func(*testing.T)
		says       string
		// holds is a script that succeeds on the host once it is repaired.
		holds    string
		restarts int
	}
	pods := "grep -q '" + y.live.podsText + "60' "
	fields := []field{
		{"service disabled", "w1", on("w1", "systemctl disable "+unit), "enable " + unit, "systemctl is-enabled " + unit, 0},
		{"service stopped", "w2", on("w2", "systemctl stop "+unit), "start " + unit, "systemctl is-active " + unit, 1},
		{"engine key", "w1", on("w1", `sed -i "s/${1}60/${1}61/" "$2"`, y.live.podsText, y.live.podsFile), y.live.podsKey, pods + y.live.podsFile, 1},
		{"file missing", "w2", on("w2", "rm "+y.engine.registryFile), y.engine.registryFile + " (missing)", "test -s " + y.engine.registryFile, 1},
		{"file mode", "w1", on("w1", "chmod 666 "+file), file + " (wrong mode)", "test $(stat -c %a " + file + ") != 666", 0},
		{"manifest", "c1", on("c1", "echo '# x' >"+y.live.manifestFile), "manifests ~", "grep -q ConfigMap " + y.live.manifestFile, 0},
		{"label", "w1", api("label", "node", "w1", "--overwrite", "tier=other"), "set label tier", ":", 0},
		{"taint", "w1", api("taint", "node", "w1", "tier-"), "set 1 taint", ":", 0},
		{"membership", "w2", api("delete", "node", "w2"), "register its Node", ":", 1},
	}
	if y.engine.distro == kubeadm.distro {
		tied := func(host, repaired string) field {
			return field{
				"server of " + host + "'s kubelet", host, func(t *testing.T) { y.tie(t, host) },
				"the server in " + kubeletKubeconfig, "grep -qF " + repaired + " " + kubeletKubeconfig, 1,
			}
		}
		if fields = append(fields, tied("w2", y.endpoint())); len(y.controllers) > 1 {
			fields = append(fields, tied("c2", y.lab.Hosts["c2"].Address))
		}
	} else {
		dropIn := `mkdir -p "$1.d"; echo 'kubelet-arg: [max-pods=7]' >"$1.d/50-theirs.yaml"; echo 'debug: true' >>"$1"`
		fields = append(fields, field{
			"drop-in", "w2", on("w2", dropIn, file), "kubelet-arg",
			fmt.Sprintf(`%s"$(ls %s.d/* | tail -n 1)"; grep -q max-pods=7 %[2]s.d/50-theirs.yaml; grep -q debug %[2]s`, pods, file), 1,
		})
	}
	for i, f := range fields {
		if !soak() && i%2 == 1 && f.name != "drop-in" {
			continue
		}
		t.Run(f.name, func(t *testing.T) {
			f.change(t)
			y.restarts(t, f.restarts, []string{f.host}, func() {
				_, planned := y.change(t, []string{f.host}, asIs)
				mustSay(t, "the change", planned.Changes[f.host], f.says)
			})
			y.sh(t, f.host, f.holds)
		})
	}
	n := y.node(t, "w1")
	equal(t, "label and taint", n.Metadata.Labels["tier"]+" "+n.taints(), "web tier=web:PreferNoSchedule")
	y.whole(t)

	y.sh(t, "w1", `sed -i -e '/^---$/d' -e '1i # reformatted' -e 's/^\([a-z-]*\): /"\1":   /' "$1"`, file)
	y.settled(t)
}

func (y *years) manifestMode(t *testing.T) {
	for _, host := range y.members {
		must(t, y.lab.Stop(y.ctx, host))
	}
	blind := y.applied.with(t, func(c *config) { c.Provider.DriftDetection = "manifest" })
	plan := func(edit func(*clusterBlock)) clusterValues {
		p := y.ws.plan(t, blind.with(t, func(c *config) { edit(&c.Cluster) }))
		p.mustWarn(t, "Hosts were not compared")
		equal(t, "a host was dialled", strings.Contains(p.stdout, "could not be observed"), false)
		return p.after(t)
	}
	all := strings.Join(y.members, " ")
	y.ws.tryPlan(t, blind, "-detailed-exitcode").mustSucceed(t)
	y.ws.tryPlan(t, blind.with(t, func(c *config) { delete(c.Cluster.Hosts, "w2") })).mustRefuse(t, `Node "w2" \(worker`)
	equal(t, "disrupted by secrets_version", strings.Join(plan(func(c *clusterBlock) { c.SecretsVersion = "2" }).Disrupted, " "), all)
	mustSay(t, "an upgrade", plan(func(c *clusterBlock) { c.Package = y.release(t, "new") }).Changes["w1"], " -> ", "drain, restart")
	mustSay(t, "a removal", plan(func(c *clusterBlock) { c.Hosts["w2"].State = "absent" }).Changes["w2"], "wipe")
	edit := func(c *clusterBlock) { c.Hosts["w1"].Labels["zone"] = "a" }
	equal(t, "changes", toJSON(t, plan(edit).Changes), `{"w1":"set label zone"}`)

	// Together, since a server's boot waits for quorum.
	var booting errgroup.Group
	for _, host := range y.members {
		booting.Go(func() error { return y.lab.Start(y.ctx, host) })
	}
	must(t, booting.Wait())
	for _, host := range y.members {
		y.sh(t, host, `timeout 300 sh -c 'until systemctl -q is-active "$0"; do sleep 1; done' "$1"`, y.unit(host))
	}
	for _, host := range y.controllers {
		y.eventually(t, func() error {
			_, err := y.kubectlOn(t, host, "get", "--raw", "/readyz")
			return err
		})
	}

	// The saved plan is applied live, and leaves alone the drift that it could not see.
	y.sh(t, "w2", "systemctl disable "+y.engine.workerUnit)
	y.ws.run("apply", planFile).mustSucceed(t).mustMatchOutput(t, "not repaired: enable "+y.engine.workerUnit)
	equal(t, "label", y.node(t, "w1").Metadata.Labels["zone"], "a")
	y.sh(t, "w2", `! systemctl is-enabled "$1"; systemctl enable "$1"`, y.engine.workerUnit)
	y.applied = y.applied.with(t, func(c *config) { edit(&c.Cluster) })
	y.ws.tryPlan(t, blind.with(t, func(c *config) { edit(&c.Cluster) }), "-detailed-exitcode").mustSucceed(t)
	y.settled(t)
}

func (r result) mustMatchOutput(t *testing.T, patterns ...string) {
	t.Helper()
	r.mustMatch(t, r.stdout, patterns)
}

func (y *years) allStopped(t *testing.T) {
	for _, host := range y.controllers {
		y.sh(t, host, `systemctl stop "$1"; pkill -9 -x 'etcd|kube-apiserver' || :`, y.live.serverUnit)
	}
	_, planned := y.change(t, y.controllers, asIs)
	mustSay(t, "the change", planned.Changes["c1"], "start "+y.live.serverUnit)
	y.whole(t)

	y.sh(t, "w2", "systemctl disable "+y.engine.workerUnit)
	y.onlyReads(t, []string{"w2"}, func() { y.change(t, nil, func(c *config) { c.Cluster.Hosts["w2"].State = "paused" }) })
	y.change(t, []string{"w2"}, func(c *config) { c.Cluster.Hosts["w2"].State = "" })
}
