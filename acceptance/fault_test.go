//go:build lab

package acceptance

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"terraform-provider-cargoship/lab"
)

// ordeal is one cluster as it goes through the operations, with faults in each.
type ordeal struct {
	*site
	ws      *workspace
	applied config
	// hosts are all of the lab's, and members those in the cluster.
	hosts, members  []string
	bare            snapshot
	uid, oldVersion string
	// written names the ConfigMaps that were stored before faults.
	written []string
	// writes are under way during an operation, once there is a cluster.
	writes *traffic
	// survived has the parts whose faults were injected, in an operation that then ended well.
	survived map[string]bool
}

// ACCEPTANCE_FAULT_SEED picks another sample.
func TestFaultSample(t *testing.T) {
	t.Parallel()
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("ACCEPTANCE_FAULT_SEED"), "1"), 10, 64)
	must(t, err)
	t.Logf("ACCEPTANCE_FAULT_SEED=%d", seed)
	o, faults := newOrdeal(t, rancher("k3s"), "faults", map[string]bool{}), faultSample(seed)
	if o.undergo(t, faults); t.Failed() {
		return
	}
	for _, op := range operations {
		for _, f := range faults[op.name] {
			equal(t, op.part(o.engine, f)+" was injected", o.survived[op.part(o.engine, f)], true)
		}
	}
	t.Run("run that loses its lock stops", o.loseLock)
}

// TestFaultMatrix builds one cluster after another until each fault has met its point, since one fault can carry a run past the point of another.
func TestFaultMatrix(t *testing.T) {
	soakOnly(t)
	t.Parallel()
	for _, e := range sample() {
		t.Run(e.distro, func(t *testing.T) {
			t.Parallel()
			survived := map[string]bool{}
			passed := func(part string) bool { return survived[part] || hasPassed(part) }
			for faults, left := faultMatrix(e, passed); left > 0 && !t.Failed(); {
				before := left
				t.Run(fmt.Sprint(left, " left"), func(t *testing.T) {
					newOrdeal(t, e, "matrix", survived).undergo(t, faults)
					if faults, left = faultMatrix(e, passed); left == before && !t.Failed() {
						t.Errorf("no run was caught at these: %q", faults)
					}
				})
				if left == before { // it has failed, or is not among the tests to run
					return
				}
			}
		})
	}
}

func newOrdeal(t *testing.T, e engine, name string, survived map[string]bool) *ordeal {
	hosts := []string{"c1", "c2", "w1"}
	o := &ordeal{site: newSite(t, e, name, lab.Options{Controllers: 2, Workers: 1}), hosts: hosts, members: hosts, survived: survived}
	o.bare = o.snapshot(t, "c2")
	o.applied = o.config(hosts...).with(t, func(c *config) {
		c.Provider.Progress, c.Provider.ConnectTimeout = o.path("progress.log"), "10s"
		c.Cluster.Timeout = "8m"
		c.Cluster.Manifests = map[string]string{"first": configMap("first", "one")}
		c.Cluster.Hosts["w1"].Labels = map[string]string{"tier": "web"}
		c.Cluster.Hosts["c2"].Environment = map[string]string{"SITE": "lab"}
	})
	o.ws = o.workspace(t, "main", o.applied)
	return o
}

// undergo creates the cluster, and then runs each operation that has faults, under writes.
func (o *ordeal) undergo(t *testing.T, faults map[string][]fault) {
	for _, op := range operations {
		if o.uid != "" && len(faults[op.name]) == 0 {
			continue
		}
		passed := t.Run(op.name, func(t *testing.T) {
			if o.writes = nil; o.uid != "" {
				o.storeData(t, !op.rewinds)
			}
			o.applied = o.applied.with(t, func(c *config) { op.edit(o, t, c) })
			injected := o.converge(t, faults[op.name])
			if o.mustBeWhole(t); o.writes != nil {
				o.mustKeep(t, o.writes)
			}
			if op.done(o, t); t.Failed() {
				return
			}
			t.Logf("%d of %d faults were injected, and survived", len(injected), len(faults[op.name]))
			for _, f := range injected {
				o.survived[op.part(o.engine, f)] = true
				notePassed(t, op.part(o.engine, f))
			}
		})
		if !passed {
			break
		}
	}
}

// converge applies until a run with no fault in it succeeds. Each run goes on
// from the last, and meets the next fault.
func (o *ordeal) converge(t *testing.T, faults []fault) (tried []fault) {
	left := slices.Clone(faults)
	for lastFault := time.Now(); ; {
		injected, r := o.attempt(t, left)
		tried = append(tried, injected...)
		left = slices.DeleteFunc(left, func(f fault) bool { return slices.Contains(injected, f) })
		switch {
		case len(injected) > 0:
			// Those at the point that the run had come to, and after it, are the likeliest next.
			behind := slices.IndexFunc(faults, func(f fault) bool { return f.point == injected[len(injected)-1].point })
			place := func(f fault) int { return (slices.Index(faults, f) - behind + len(faults)) % len(faults) }
			slices.SortFunc(left, func(a, b fault) int { return place(a) - place(b) })
			lastFault = time.Now()
		case r.outcome.err == nil:
			for _, f := range left {
				t.Logf("not injected, since no run was caught there: %s", f)
			}
			return tried
		case len(tried) > 0 && r.progress(t) == "" && time.Since(lastFault) < 3*time.Minute && !strings.Contains(r.outcome.stderr, "Cluster is locked"):
			// An engine that is still coming up moves between plan and apply.
			t.Logf("refused before any step: %.300s", prose(r.outcome.stderr))
			time.Sleep(2 * time.Second)
		default:
			t.Fatalf("no fault was injected in this run:\n%s%s", r.progress(t), r.outcome)
		}
	}
}

// attempt runs one apply to its end, with the first of the faults whose point
// it reaches. A run may outlive one, and then meets another.
func (o *ordeal) attempt(t *testing.T, faults []fault) (injected []fault, r *running) {
	var disk fault
	if i := slices.IndexFunc(faults, func(f fault) bool { return f.kind != cut }); i >= 0 && faults[i].kind == fullDisk {
		disk = faults[i]
		defer o.ownDisk(t, disk.host)()
	}
	// A tmpfs cannot be added in the middle of a run, and would not outlast a power loss.
	faults = slices.DeleteFunc(slices.Clone(faults), func(f fault) bool {
		return f.kind == fullDisk && f != disk || f.kind == powerLoss && f.host == disk.host
	})
	r = o.ws.start(t, o.applied)
	for from := 0; r.goesOn(); {
		progress := r.progress(t)
		var tried []point
		i := slices.IndexFunc(faults, func(f fault) bool {
			if !f.isIn(progress) || f.middle == "" && !f.isIn(progress[from:]) || slices.Contains(tried, f.point) {
				return false
			}
			tried = append(tried, f.point)
			return o.catch(t, r, f.point)
		})
		if i < 0 {
			continue
		}
		f := faults[i]
		faults, from = slices.Delete(faults, i, i+1), len(r.progress(t))
		if o.inject(t, r, f) {
			t.Logf("injected %s", f)
			injected = append(injected, f)
		}
	}
	r.wait()
	return injected, r
}

// catch leaves the provider frozen if it is at the point.
func (o *ordeal) catch(t *testing.T, r *running, p point) bool {
	if !r.freeze() {
		return false
	}
	there := p.isIn(r.progress(t))
	if there && o.uid == "" && slices.Contains([]string{"manifests", "join"}, p.step) {
		o.uid = o.clusterUID(t)
		o.storeData(t, true)
	}
	if there && p.middle != "" {
		_, err := o.lab.Exec(o.ctx, p.host, nil, "sh", "-c", p.middle)
		there = err == nil
	}
	if !there {
		r.thaw()
		time.Sleep(30 * time.Millisecond)
	}
	return there
}

// storeData writes an object and, if asked, goes on writing others.
func (o *ordeal) storeData(t *testing.T, goesOn bool) {
	name := fmt.Sprint("written-", len(o.written))
	o.kubectl(t, "apply", "--validate=false", "-f", writeFile(t, o.path("written.yaml"), configMap(name, name), 0o644))
	if o.written = append(o.written, name); goesOn {
		o.writes = o.startTraffic(t, "")
	}
}

func (o *ordeal) mustBeWhole(t *testing.T) {
	t.Helper()
	o.uid = cmp.Or(o.uid, o.clusterUID(t))
	equal(t, "cluster UID", o.clusterUID(t), o.uid)
	equal(t, "ID in state", o.ws.stored(t).ID, o.uid)
	for _, name := range o.written {
		equal(t, "data written earlier", o.configMapValue(t, name), name)
	}
	o.kubectl(t, "wait", "nodes", "--all", "--for", "condition=Ready", "--timeout", "1m")
	o.mustHaveNodes(t, o.members...)
	o.mustHaveVoters(t, o.members[:len(o.members)-1]...)
	equal(t, "cordons", o.kubectl(t, "get", "nodes", "-o", "jsonpath={.items[?(@.spec.unschedulable)].metadata.name}"), "")
	o.mustHaveNoLeftovers(t, o.hosts...)
	o.ws.tryPlan(t, o.applied, "-detailed-exitcode").mustSucceed(t)
}

func (s *site) mustHaveNoLeftovers(t *testing.T, hosts ...string) {
	t.Helper()
	for _, host := range hosts {
		equal(t, "left on "+host, s.sh(t, host, `
			find /etc /usr/local /var/lib/cargoship /var/lib/rancher /run/cargoship /run/lock \( -name .cargoship-part -o -name '*.new' -o -name '*.part' \
				-o -path '/var/lib/cargoship/staging/*' -o -path '/run/cargoship/*' ! -name job.lock ! -name upgraded -o -path /run/lock/ctl \) 2>/dev/null || :
			grep -s '"pending"' /var/lib/cargoship/record.json || :`), "")
	}
}

func (o *ordeal) loseLock(t *testing.T) {
	o.applied.Cluster.Hosts["w1"].EngineConfig = fmt.Sprintf(o.engine.live.maxPods, 80)
	r := o.ws.start(t, o.applied)
	for !inStep(r.progress(t), "w1", "stage") && !inStep(r.progress(t), "w1", "sync") || !r.freeze() {
		if !r.goesOn() {
			t.Fatalf("the run was not caught in a step: %s", r.outcome)
		}
	}
	o.sh(t, "c1", "printf rival >/run/lock/ctl")
	time.Sleep(10 * time.Second) // a heartbeat is then due
	r.thaw()
	r.wait().mustRefuse(t, "the lock on c1 is no longer this run's")
	equal(t, "w1 was finished", strings.Contains(r.progress(t), "w1: sync done"), false)
	equal(t, "the lock's holder", o.sh(t, "c1", "cat /run/lock/ctl && rm /run/lock/ctl"), "rival")
	o.converge(t, nil)
	o.mustBeWhole(t)
}
