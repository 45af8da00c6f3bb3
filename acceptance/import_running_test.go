//go:build lab

package acceptance

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// apiServerFlags are those of the running process. Of a repeated flag the last counts.
func (s *site) apiServerFlags(t *testing.T, host string) map[string]string {
	t.Helper()
	flags := map[string]string{}
	for _, arg := range strings.Fields(s.sh(t, host, "ps -ww -C kube-apiserver -o args=")) {
		name, value, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		flags[name] = value
	}
	return flags
}

// mustKeepWhatItHad fails unless the cluster is the one that was built, whole, and runs with its own settings.
func (a *adoption) mustKeepWhatItHad(t *testing.T) {
	t.Helper()
	a.mustHaveNodes(t, slices.Sorted(maps.Values(a.nodes))...)
	equal(t, "cluster UID", a.clusterUID(t), a.uid)
	equal(t, "object from before the import", a.configMapValue(t, "witness"), "kept")

	flags := a.apiServerFlags(t, "c1")
	for name, want := range a.apiFlags {
		equal(t, "the API server's "+name, flags[name], want)
	}
	equal(t, "the API server's audit-policy-file", flags["audit-policy-file"], "")
	// Pod security at any level but the lowest would refuse this.
	a.kubectl(t, "run", "root", "--dry-run=server", "--image", "x", "--overrides", `{"spec":{"hostPID":true}}`)

	for _, host := range a.originals() {
		equal(t, "max-pods of "+host, a.kubectl(t, "get", "node", a.nodes[host], "-o", "jsonpath={.status.capacity.pods}"), builtPods)
	}
	if name, member := a.nodes["w1"]; member {
		n := a.node(t, name)
		equal(t, "label of "+name, n.Metadata.Labels["tier"], "web")
		equal(t, "taints of "+name, n.taints(), "tier=web:PreferNoSchedule")
	}
	if a.fixture.data != "" {
		a.mustKeepUnitAndData(t)
	}
	if a.fixture.name == k3sCLI {
		a.mustKeepCLIFiles(t)
	}
}

// mustKeepUnitAndData fails if k3s or RKE2 has moved to another unit, data directory or token.
func (a *adoption) mustKeepUnitAndData(t *testing.T) {
	t.Helper()
	const inUse = `for unit; do if systemctl -q is-active "$unit" || systemctl -q is-enabled "$unit" 2>/dev/null; then echo "$unit"; fi; done`
	units := map[string]string{"c1": a.engine.live.serverUnit, "w1": a.engine.workerUnit}
	for _, host := range a.originals() {
		equal(t, "units in use on "+host, a.sh(t, host, inUse, a.engine.units...), units[host])
		equal(t, "data directories on "+host, a.sh(t, host, `find /var -path '*/agent/client-kubelet.crt' 2>/dev/null || :`), a.fixture.data+"/agent/client-kubelet.crt")
	}
	equal(t, "server token", a.sh(t, "c1", `sed 's/.*://' "$1/server/token"`, a.fixture.data), "server-"+joinSecret)
}

// restartsNothing fails if act restarts a unit of the engine on the hosts, or the etcd or API server that outlive one.
func (s *site) restartsNothing(t *testing.T, hosts []string, act func()) {
	t.Helper()
	runs := func() snapshot {
		shot := snapshot{}
		for _, host := range hosts {
			for _, unit := range s.engine.units {
				shot[host+":"+unit] = s.sh(t, host, `systemctl show -P InvocationID "$1"`, unit)
			}
			shot[host+":control plane"] = s.sh(t, host, "ps -C etcd,kube-apiserver -o pid=,comm= || :")
		}
		return shot
	}
	before := runs()
	act()
	before.mustEqual(t, runs())
}

// untouched fails if act leaves any trace on the members, or restarts anything there.
func (a *adoption) untouched(t *testing.T, act func()) {
	t.Helper()
	a.restartsNothing(t, a.members(), func() { a.onlyReads(t, a.members(), act) })
}
