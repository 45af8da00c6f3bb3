//go:build lab

package acceptance

import (
	"maps"
	"slices"
	"testing"

	"terraform-provider-cargoship/lab"
)

// adoption is a cluster that someone else has built, as it goes through import and what follows.
type adoption struct {
	*site
	fixture fixture
	// id is its import ID, and uid that of the cluster.
	id, uid string
	// nodes names the Node of each lab host that is a member.
	nodes map[string]string
	// apiFlags are those that the API server must run with.
	apiFlags map[string]string
	// theirs are files that must keep their bytes and mode.
	theirs snapshot
	// ws has the imported state, and applied is the configuration that the cluster has now.
	ws      *workspace
	applied config
}

type stage struct {
	name string
	run  func(*adoption, *testing.T)
	// only names the one fixture that it is for, if not all.
	only string
	// vital is set when later stages make no sense after a failure of this one.
	vital bool
}

var stages = []stage{
	{"runs as it was built", (*adoption).mustKeepWhatItHad, "", true},
	{"import on terraform only reads and plans nothing", (*adoption).importOnTerraform, "", false},
	{"import on tofu only reads and plans nothing", (*adoption).importOnTofu, "", true},
	{"address of a worker is refused", (*adoption).workerID, "", false},
	{"bad ID is named", (*adoption).badIDs, rke2DropIns, false},
	{"every host is visited through the bastion", (*adoption).bastion, rke2DropIns, false},
	{"silent host is imported as paused", (*adoption).silentWorker, rke2DropIns, false},
	{"backup and rollback need no package", (*adoption).rollsBack, "", false},
	{"first package cannot override what runs", (*adoption).refusals, "", false},
	{"package is set and a worker joins with no restart", (*adoption).firstPackage, "", true},
	{"later edit cannot override what runs", (*adoption).refusals, "", false},
	{"upgrade keeps the flags", (*adoption).upgrade, "", true},
	{"declared key is moved out of the unit", (*adoption).unitFlag, k3sInstaller, false},
	{"cluster-init moves SQLite to etcd after a backup", (*adoption).toEtcd, k3sInstaller, false},
	{"imported worker is removed", (*adoption).removeWorker, "", false},
}

// A cluster takes long to make, so the stages share one, in order.
func TestImport(t *testing.T) {
	t.Parallel()
	for _, f := range fixtures() {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			a := newAdoption(t, f, lab.Options{Controllers: 1, Workers: 2})
			for _, s := range stages {
				if s.only != "" && s.only != f.name {
					continue
				}
				if !t.Run(s.name, func(t *testing.T) { s.run(a, t) }) && s.vital {
					t.Fatal("the remaining stages depend on this one")
				}
			}
		})
	}
}

func newAdoption(t *testing.T, f fixture, size lab.Options) *adoption {
	a := &adoption{
		site: newSite(t, f.engine, "import-"+f.name, size), fixture: f,
		nodes: map[string]string{"c1": "c1", "w1": firstNode}, apiFlags: maps.Clone(builtFlags),
	}
	a.pkg = a.packageOf(t, "old")
	a.build(t)
	a.id, a.uid = f.id(a, t), a.clusterUID(t)
	return a
}

// members are the lab hosts in the cluster.
func (a *adoption) members() []string { return slices.Sorted(maps.Keys(a.nodes)) }

// originals are the members that the fixture made.
func (a *adoption) originals() []string {
	return slices.DeleteFunc(a.members(), func(host string) bool { return host == "w2" || host == "c2" })
}

func (a *adoption) address(host string) string { return a.lab.Hosts[host].Address }
