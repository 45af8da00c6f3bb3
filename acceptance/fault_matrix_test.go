//go:build lab

package acceptance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"filippo.io/age"
)

// point is a moment in an apply: a step that has just begun or, with middle,
// one whose host passes that shell test.
type point struct {
	host, step, middle string
}

// isIn reports whether a run's lines show its step as under way. A host lends while another is staged.
func (p point) isIn(progress string) bool {
	if p.middle == lending {
		return inStep(progress, "c2", p.step) || inStep(progress, "w1", p.step)
	}
	return inStep(progress, p.host, p.step)
}

const (
	uploading  = `find /var/lib/cargoship/staging -name '*.part' -size +1M | grep -q .`
	borrowing  = `ls /run/cargoship-ticket-*`
	lending    = `ls /run/cargoship-loan-*`
	starting   = `systemctl is-active k3s-server k3s-agent rke2-server rke2-agent | grep -qx activating || pgrep -f '^kubeadm (init --config|join|upgrade)'`
	restarting = `grep -q '"pending"' /var/lib/cargoship/record.json`
	commanded  = `systemctl is-active cargoship-maintenance`
	removing   = `grep -q '"state": "removing"' /var/lib/cargoship/record.json`
)

type fault struct {
	point
	kind faultKind
}

func (f fault) String() string {
	doing := map[string]string{
		"": "beginning", uploading: "uploading", borrowing: "borrowing", lending: "lending", starting: "starting",
		restarting: "restarting", commanded: "running the command", removing: "removing",
	}
	return fmt.Sprintf("%s at %s on %s, %s", f.kind, f.step, f.host, doing[f.middle])
}

// operation is a change to a cluster of c1, c2 and w1.
type operation struct {
	name string
	edit func(*ordeal, *testing.T, *config)
	// rewinds is set when it gives up the writes that are made meanwhile.
	rewinds bool
	// done checks that the change took effect.
	done   func(*ordeal, *testing.T)
	points []point
	// sampled has a list for each fault of the sample, of points that last long
	// enough never to be missed.
	sampled [][]point
}

var operations = []operation{{
	name: "create",
	edit: func(*ordeal, *testing.T, *config) {},
	done: func(o *ordeal, t *testing.T) {
		equal(t, "the manifest's value", o.configMapValue(t, "first"), "one")
		equal(t, "w1's label", o.node(t, "w1").Metadata.Labels["tier"], "web")
	},
	points: []point{
		{"c1", "stage", ""}, {"c1", "stage", uploading}, {"c1", "stage", lending}, {"w1", "stage", borrowing},
		{"c1", "configure", ""}, {"c2", "prepare", ""},
		{"c1", "initialise", ""}, {"c1", "initialise", starting}, {"c1", "manifests", ""},
		{"c2", "join", ""}, {"c2", "join", starting}, {"w1", "join", ""}, {"w1", "label", ""}, {"w1", "await", ""}, {"w1", "record", ""},
	},
	// Every fault ends a run that is uploading, so the second point is still to come.
	sampled: [][]point{{{"c1", "stage", uploading}}, {{"c2", "join", ""}, {"c2", "join", starting}}},
}, {
	name: "upgrade",
	edit: func(o *ordeal, t *testing.T, c *config) {
		o.oldVersion, c.Cluster.Package = o.node(t, "c1").Status.NodeInfo.KubeletVersion, o.release(t, "new")
	},
	done: func(o *ordeal, t *testing.T) {
		for _, host := range o.members {
			equal(t, host+" has the old version", o.node(t, host).Status.NodeInfo.KubeletVersion == o.oldVersion, false)
		}
	},
	points: []point{
		{"w1", "stage", ""}, {"c2", "stage", uploading}, {"c1", "snapshot", ""},
		{"c1", "upgrade", ""}, {"c1", "upgrade", starting}, {"c2", "upgrade", ""}, {"w1", "upgrade", ""},
	},
	sampled: [][]point{{{"c1", "upgrade", starting}, {"c2", "upgrade", ""}}},
}, {
	name: "configuration change",
	edit: func(o *ordeal, _ *testing.T, c *config) {
		c.Cluster.EngineConfig = fmt.Sprintf(o.engine.live.maxPods, 70)
	},
	done: func(o *ordeal, t *testing.T) {
		for _, host := range o.members {
			o.sh(t, host, `grep -q "${1}70" "$2"`, o.engine.live.podsText, o.engine.live.podsFile)
		}
	},
	points:  []point{{"c1", "stage", ""}, {"c1", "sync", ""}, {"c1", "sync", restarting}, {"c2", "sync", ""}, {"w1", "sync", ""}},
	sampled: [][]point{{{"c1", "sync", starting}, {"c2", "sync", ""}}},
}, {
	name: "maintenance",
	edit: func(_ *ordeal, _ *testing.T, c *config) {
		c.Cluster.Maintenance = &maintenanceBlock{ID: "first", Command: "sleep 15; echo ran >>/var/tmp/runs", Reboot: "never"}
	},
	done: func(o *ordeal, t *testing.T) {
		for _, host := range o.members {
			equal(t, "runs on "+host, o.sh(t, host, "cat /var/tmp/runs"), "ran")
		}
	},
	points: []point{{"c1", "maintain", ""}, {"c1", "maintain", commanded}, {"c2", "maintain", commanded}, {"w1", "maintain", ""}, {"w1", "maintain", commanded}},
}, {
	name: "restore",
	edit: func(o *ordeal, t *testing.T, c *config) {
		key, err := age.GenerateX25519Identity()
		must(t, err)
		o.ws.env = []string{"CARGOSHIP_BACKUP_IDENTITY=" + key.String()}
		d := &disaster{years: &years{life: &life{site: o.site, ws: o.ws}}, key: key}
		c.Cluster.Restore = &restoreBlock{From: d.backUp(t, o.path("backups"))}
		d.write(t, "after")
	},
	rewinds: true,
	done: func(o *ordeal, t *testing.T) {
		equal(t, "a write from after the backup", o.configMapValue(t, "after"), "")
	},
	points: []point{
		{"c1", "fetch", ""}, {"c1", "halt", ""}, {"c2", "set_aside", ""}, {"c1", "load", ""}, {"c1", "revive", ""},
		{"c1", "clear", ""}, {"c2", "rejoin", ""}, {"c2", "restored", ""},
	},
}, {
	name: "controller removal",
	edit: func(o *ordeal, _ *testing.T, c *config) {
		c.Cluster.Hosts["c2"].State, o.members = "absent", []string{"c1", "w1"}
	},
	done:    func(o *ordeal, t *testing.T) { o.mustBeBare(t, o.bare, "c2") },
	points:  []point{{"c1", "snapshot", ""}, {"c2", "remove", ""}, {"c2", "remove", removing}},
	sampled: [][]point{{{"c2", "remove", ""}, {"c2", "remove", removing}}},
}}

// part is a fault's name in the ledger.
func (op operation) part(e engine, f fault) string {
	return fmt.Sprintf("%s: %s: %s", e.distro, op.name, f)
}

// faultMatrix is every kind of fault at every point, by operation, but for the parts that have passed.
func faultMatrix(e engine, passed func(part string) bool) (faults map[string][]fault, count int) {
	faults = map[string][]fault{}
	for _, op := range operations {
		for _, p := range op.points {
			for _, kind := range faultKinds {
				if f := (fault{p, kind}); !passed(op.part(e, f)) {
					faults[op.name], count = append(faults[op.name], f), count+1
				}
			}
		}
	}
	return faults, count
}

// faultSample has every kind of fault, and every operation.
func faultSample(seed uint64) map[string][]fault {
	random, faults := rand.New(rand.NewPCG(seed, 0)), map[string][]fault{}
	kinds := slices.Clone(faultKinds)
	random.Shuffle(len(kinds), func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })
	for _, op := range operations {
		for _, choices := range op.sampled {
			faults[op.name] = append(faults[op.name], fault{choices[random.IntN(len(choices))], kinds[0]})
			kinds = append(kinds[1:], kinds[0])
		}
	}
	return faults
}
