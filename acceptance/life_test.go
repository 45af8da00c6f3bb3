//go:build lab

package acceptance

import (
	"slices"
	"testing"

	"terraform-provider-cargoship/lab"
)

const (
	// firstNode is the Node of w1, so that one node's name is never its machine's.
	firstNode = "node-one"
	extraSAN  = "api.cargoship.test"
)

// life is one cluster as it goes through the chapters.
type life struct {
	*site
	ws *workspace
	// applied is the configuration that the cluster has now.
	applied config
	// members are the lab hosts in the cluster.
	members []string
	bare    snapshot
	// uid and ca are those of the cluster that the first create began.
	uid, ca string
}

type chapter struct {
	name string
	run  func(*life, *testing.T)
	// vital is set when later chapters make no sense after a failure of this one.
	vital bool
}

var chapters = []chapter{
	{"bad configuration fails validation on its attribute", (*life).badConfiguration, false},
	{"bad package is named and changes no host", (*life).badPackage, false},
	{"bad access is named and changes no host", (*life).badAccess, false},
	{"create holds the lock and fails without state", (*life).failedCreate, true},
	{"next apply resumes the same cluster", (*life).resumedCreate, true},
	{"next plan is empty and only reads", (*life).planOnlyReads, false},
	{"progress file names host, step, time and bytes", (*life).progressFile, false},
	{"registry password is on the hosts and nowhere else", (*life).registryPassword, false},
	{"API certificate holds tls_san", (*life).tlsSAN, false},
	{"kubeconfig reaches state only when exported", (*life).exportKubeconfig, true},
	{"labels and taints follow host and profile", (*life).labelsAndTaints, false},
	{"manifests are added, changed and dropped", (*life).manifests, false},
	{"worker with an unknown address joins in one apply", (*life).addWorker, true},
	{"deleted host block is refused", (*life).deletedHost, false},
	{"node that joined by hand is refused", (*life).handJoinedNode, false},
	{"renamed key removes nothing", (*life).renamedKey, false},
	{"saved plan is refused after a host changed", (*life).stalePlan, false},
	{"edit is an update or a refusal", (*life).edits, false},
	{"second workspace is refused", (*life).secondWorkspace, false},
	{"lost state is recovered by import", (*life).recoversLostState, false},
	{"moved key keeps the state", (*life).movedKey, false},
	{"silent host keeps the state", (*life).silentHost, false},
	{"destroy is refused by default", (*life).destroyRefused, true},
	{"replace is refused even with uninstall", (*life).replaceRefused, true},
	{"uninstall leaves nothing behind", (*life).uninstall, true},
	{"new create works with unknown hosts, openssh and system packages", (*life).createAgain, true},
	{"uninstall purges the system packages", (*life).purge, false},
}

// A cluster takes long to make, so the chapters share one, in order.
func TestLifeOfACluster(t *testing.T) {
	t.Parallel()
	for _, e := range sample("upstream") {
		t.Run(e.distro, func(t *testing.T) {
			t.Parallel()
			l := newLife(t, e)
			for _, c := range chapters {
				if !t.Run(c.name, func(t *testing.T) { c.run(l, t) }) && c.vital {
					t.Fatal("the remaining chapters depend on this one")
				}
			}
		})
	}
}

func newLife(t *testing.T, e engine) *life {
	s := newSite(t, e, "life", lab.Options{Controllers: len(e.controllers), Workers: 3})
	l := &life{site: s, members: slices.Concat(e.controllers, []string{"w1"})}
	l.bare = s.snapshot(t, slices.Concat(l.members, []string{"w2"})...)
	l.applied = s.config(l.members...).with(t, func(c *config) {
		c.Provider.SSH.KeyPath = writeFile(t, s.path("key"), readFile(t, s.lab.KeyPath), 0o600)
		c.Provider.Progress = s.path("progress.log")
		c.Cluster.TLSSAN = []string{extraSAN}
		c.Cluster.Manifests = map[string]string{"first": configMap("first", "one")}
		c.Cluster.Profiles = map[string]nodeBlock{"web": {
			Labels: map[string]string{"tier": "web", "zone": "a", "node-role.kubernetes.io/web": "true"},
			Taints: []string{"tier=web:PreferNoSchedule"},
		}}
		c.Cluster.Registries = map[string]registryBlock{testRegistry: {
			Mirrors: []string{"mirror.cargoship.test:5000"}, Username: "puller", Password: "${var.secret}",
		}}
		w1 := c.Cluster.Hosts["w1"]
		w1.Hostname, w1.Profile, w1.Labels = firstNode, "web", map[string]string{"zone": "b"}
	})
	l.ws = s.workspace(t, "main", l.applied)
	return l
}

// update applies an edit and keeps it.
func (l *life) update(t *testing.T, edit func(*config)) {
	t.Helper()
	c := l.applied.with(t, edit)
	l.ws.apply(t, c)
	l.applied = c
}

// mustBeWhole fails unless the first cluster still runs, with all of its members and no others.
func (l *life) mustBeWhole(t *testing.T) {
	t.Helper()
	names := slices.Clone(l.members)
	names[slices.Index(names, "w1")] = firstNode
	l.mustHaveNodes(t, names...)
	equal(t, "cluster UID", l.clusterUID(t), l.uid)
	equal(t, "id in state", l.ws.stored(t).ID, l.uid)
}
