//go:build lab

package acceptance

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

// years is one cluster as it goes through what follows its first apply.
type years struct {
	*life
	live        liveEngine
	controllers []string
}

type season struct {
	name string
	run  func(*years, *testing.T)
	// needsThree is set when it makes sense with three controllers only.
	needsThree bool
	// sampled is set when it runs outside a soak too.
	sampled bool
}

var seasons = []season{
	{"drift is named and repaired", (*years).drift, false, true},
	{"kubelet is not moved to a balancer that it cannot reach", (*years).unreachableBalancer, true, true},
	{"manifest mode plans with every host off, and a reboot is no drift", (*years).manifestMode, false, true},
	{"stopped controllers are started together", (*years).allStopped, false, false},
	{"configuration rolls out with one restart each", (*years).configSync, false, false},
	{"audit and pod security policies roll out", (*years).policies, false, false},
	{"bad flag stops at the first host and is taken back", (*years).badFlag, false, false},
	{"certificates are warned about and renewed", (*years).certificates, false, false},
	{"budget blocks a drain, and only our cordon is lifted", (*years).blockedDrain, false, false},
	{"lost controller blocks restarts until it is forgotten, and rejoins", (*years).lostController, true, false},
	{"rebuilt first controller rejoins", (*years).rebuiltController, true, false},
	{"upgrade keeps the budget and every write", (*years).upgrade, false, true},
	{"worker is removed, and its tombstone wipes no sibling", (*years).removeWorker, false, false},
	{"controllers go from three to one", (*years).removeControllers, true, false},
	{"budget does not block destroy", (*years).destroyed, false, true},
}

func TestDayTwo(t *testing.T) {
	t.Parallel()
	for _, e := range sample("k3s") {
		t.Run(e.distro, func(t *testing.T) {
			t.Parallel()
			if soak() {
				e.controllers = []string{"c1", "c2", "c3"}
			}
			y := newYears(t, e)
			for _, s := range seasons {
				if (s.sampled || soak()) && (!s.needsThree || len(y.controllers) == 3) {
					t.Run(s.name, func(t *testing.T) { s.run(y, t) })
				}
			}
		})
	}
}

func newYears(t *testing.T, e engine) *years {
	s := newSite(t, e, "years", lab.Options{Controllers: len(e.controllers), Workers: 2})
	y := &years{life: &life{site: s, members: slices.Concat(e.controllers, []string{"w1", "w2"})}, live: e.live, controllers: e.controllers}
	y.bare = s.snapshot(t, y.members...)
	y.applied = s.config(y.members...).with(t, func(c *config) {
		c.Provider.Progress = s.path("progress.log")
		c.Cluster.OnDestroy, c.Cluster.Timeout, c.Cluster.EngineConfig = "uninstall", "8m", fmt.Sprintf(y.live.maxPods, 60)
		c.Cluster.Manifests = map[string]string{"first": configMap("first", "one")}
		c.Cluster.Registries = map[string]registryBlock{testRegistry: {Username: "puller", Password: "${var.secret}"}}
		c.Cluster.Hosts["c1"].InstanceID = "first"
		c.Cluster.Hosts["w1"].nodeBlock = nodeBlock{Labels: map[string]string{"tier": "web"}, Taints: []string{"tier=web:PreferNoSchedule"}}
	})
	y.ws = s.workspace(t, "main", y.applied)
	y.ws.apply(t, y.applied)
	y.uid = y.clusterUID(t)
	y.ws.emptyPlan(t, y.applied)
	return y
}

// change plans an edit, checks which hosts it concerns, applies that plan and keeps the edit.
func (y *years) change(t *testing.T, hosts []string, edit func(*config)) (plan, clusterValues) {
	t.Helper()
	c := y.applied.with(t, edit)
	p := y.ws.plan(t, c)
	planned := p.after(t)
	if want := strings.Join(slices.Sorted(slices.Values(hosts)), " "); planned.changedHosts() != want || p.action(t, clusterAddress) != "update" {
		t.Errorf("want an update of %q, got %s of %q", want, p.action(t, clusterAddress), planned.Changes)
	}
	y.applied = c
	y.ws.run("apply", planFile).mustSucceed(t)
	y.settled(t)
	return p, planned
}

func asIs(*config) {}

func (y *years) settled(t *testing.T) {
	t.Helper()
	y.ws.tryPlan(t, y.applied, "-detailed-exitcode").mustSucceed(t)
}

func (y *years) refused(t *testing.T, edit func(*clusterBlock), patterns ...string) {
	t.Helper()
	y.ws.tryPlan(t, y.applied.with(t, func(c *config) { edit(&c.Cluster) })).mustRefuse(t, patterns...)
}

func (y *years) unit(host string) string {
	if strings.HasPrefix(host, "c") {
		return y.live.serverUnit
	}
	return y.engine.workerUnit
}

// starts counts how often each host's engine has been started since it booted.
func (y *years) starts(t *testing.T, hosts ...string) map[string]int {
	t.Helper()
	counts := map[string]int{}
	for _, host := range hosts {
		n, err := strconv.Atoi(y.sh(t, host, `journalctl -b -q -o cat _PID=1 UNIT="$1.service" | grep -c '^Started'`, y.unit(host)))
		must(t, err)
		counts[host] = n
	}
	return counts
}

// restarts fails unless act starts the engine so many times on each of the hosts.
func (y *years) restarts(t *testing.T, want int, hosts []string, act func()) {
	t.Helper()
	before := y.starts(t, hosts...)
	act()
	for host, n := range y.starts(t, hosts...) {
		equal(t, "restarts of "+host, n-before[host], want)
	}
}

func (y *years) whole(t *testing.T) {
	t.Helper()
	y.mustHaveNodes(t, y.members...)
	y.mustHaveVoters(t, y.controllers...)
	equal(t, "cluster UID", y.clusterUID(t), y.uid)
}

func mustSay(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q: %s", what, part, text)
		}
	}
}
