//go:build lab

package acceptance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// point is a moment in an apply: a step that has just begun or, with middle,
// one whose host passes that shell test.
type point struct {
	host, step, middle string
}

const (
	uploading = `find /var/lib/cargoship/staging -name '*.part' -size +1M | grep -q .`
	starting  = `systemctl is-active k3s-server k3s-agent | grep -qx activating`
	removing  = `grep -q '"state": "removing"' /var/lib/cargoship/record.json`
)

type fault struct {
	point
	kind faultKind
}

func (f fault) String() string {
	when := "at the start of"
	if f.middle != "" {
		when = "in the middle of"
	}
	return fmt.Sprintf("%s %s %s on %s", f.kind, when, f.step, f.host)
}

// operation is a change to a cluster of c1, c2 and w1.
type operation struct {
	name string
	edit func(*ordeal, *testing.T, *config)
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
		{"c1", "stage", ""}, {"c1", "stage", uploading}, {"c2", "prepare", ""}, {"c1", "configure", ""},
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
	points:  []point{{"c1", "stage", ""}, {"c1", "sync", ""}, {"c1", "sync", starting}, {"c2", "sync", ""}, {"w1", "sync", ""}},
	sampled: [][]point{{{"c1", "sync", starting}, {"c2", "sync", ""}}},
}, {
	name: "controller removal",
	edit: func(o *ordeal, _ *testing.T, c *config) {
		c.Cluster.Hosts["c2"].State, o.members = "absent", []string{"c1", "w1"}
	},
	done:    func(o *ordeal, t *testing.T) { o.mustBeBare(t, o.bare, "c2") },
	points:  []point{{"c1", "snapshot", ""}, {"c2", "remove", ""}, {"c2", "remove", removing}},
	sampled: [][]point{{{"c2", "remove", ""}, {"c2", "remove", removing}}},
}}

// faultRound gives every point one fault. As many rounds as there are kinds make the whole matrix.
func faultRound(round int) map[string][]fault {
	faults := map[string][]fault{}
	for _, op := range operations {
		for _, p := range op.points {
			faults[op.name] = append(faults[op.name], fault{p, faultKinds[round%len(faultKinds)]})
			round++
		}
	}
	return faults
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
