//go:build lab

package acceptance

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// snapshot maps "host:/path" to a file's type, mode, size and times, and
// "host:unit" to the run of that unit.
type snapshot map[string]string

// snapshot lists all that hosts hold, but for logs and what the engine writes by itself.
func (s *site) snapshot(t *testing.T, hosts ...string) snapshot {
	t.Helper()
	var prune []string
	for _, dir := range slices.Concat([]string{"/proc", "/sys", "/dev", "/run", "/var/log"}, s.engine.busy) {
		prune = append(prune, "-path", dir, "-prune", "-o")
	}
	const list = `find / /tmp /run/lock $(ls -d /run/cargoship 2>/dev/null) -xdev "$@" -printf '%p\t%y %m %s %T@ %C@\n'`
	const runs = `for unit; do printf '%s\trun %s\n' "$unit" "$(systemctl show -P InvocationID "$unit")"; done`
	shot := snapshot{}
	for _, host := range hosts {
		for line := range strings.Lines(s.sh(t, host, list, prune...) + "\n" + s.sh(t, host, runs, s.engine.units...)) {
			name, stamp, _ := strings.Cut(strings.TrimSpace(line), "\t")
			shot[host+":"+name] = stamp
		}
		if shot[host+":/etc/passwd"] == "" {
			t.Fatalf("the listing of %s lacks /etc/passwd", host)
		}
	}
	return shot
}

// without drops what is at or under the directories.
func (shot snapshot) without(dirs ...string) snapshot {
	kept := maps.Clone(shot)
	maps.DeleteFunc(kept, func(name, _ string) bool {
		_, path, _ := strings.Cut(name, ":")
		return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(path+"/", dir+"/") })
	})
	return kept
}

func (shot snapshot) mustEqual(t *testing.T, after snapshot) {
	t.Helper()
	names := maps.Clone(shot)
	maps.Copy(names, after)
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if shot[name] != after[name] {
			changes = append(changes, fmt.Sprintf("%s: %q became %q", name, shot[name], after[name]))
		}
	}
	if len(changes) > 0 {
		t.Errorf("%d changes on the hosts, among them:\n%s", len(changes), strings.Join(changes[:min(30, len(changes))], "\n"))
	}
}

// onlyReads fails if act leaves any trace on the hosts, even a lock that came and went.
func (s *site) onlyReads(t *testing.T, hosts []string, act func()) {
	t.Helper()
	before := s.snapshot(t, hosts...)
	act()
	before.mustEqual(t, s.snapshot(t, hosts...))
}

// leavesAlone fails if act changes a file or restarts the engine on the hosts. It may lock them.
func (s *site) leavesAlone(t *testing.T, hosts []string, act func()) {
	t.Helper()
	before := s.snapshot(t, hosts...).without("/run")
	act()
	before.mustEqual(t, s.snapshot(t, hosts...).without("/run"))
}

// mustBeBare fails if a host has a process, mount, unit or file that it lacked when it was bare.
func (s *site) mustBeBare(t *testing.T, bare snapshot, host string) {
	t.Helper()
	for _, name := range strings.Fields(s.sh(t, host, "cat /proc/[0-9]*/comm 2>/dev/null || :")) {
		if slices.Contains(s.engine.programs, name) {
			t.Errorf("%s still runs %s", host, name)
		}
	}
	gone := slices.Concat(s.engine.gone, []string{"/var/lib/cargoship", "/run/cargoship", "/run/lock/ctl"})
	for mount := range strings.Lines(s.sh(t, host, "cut -d' ' -f2 /proc/1/mounts")) {
		if slices.ContainsFunc(append(gone, "/run/netns/"), func(dir string) bool { return strings.HasPrefix(mount, dir) }) {
			t.Errorf("%s still mounts %s", host, strings.TrimSpace(mount))
		}
	}
	for _, unit := range s.engine.units {
		equal(t, unit+" on "+host, s.sh(t, host, `systemctl show -P LoadState "$1"`, unit), "not-found")
	}
	equal(t, "left on "+host, s.sh(t, host, `for path; do [ ! -e "$path" ] || echo "$path"; done`, gone...), "")

	// The package manager keeps books of its own.
	for name := range s.snapshot(t, host).without("/var/lib/dpkg", "/var/lib/apt", "/var/lib/rpm", "/var/lib/dnf", "/root/.rpmdb", "/etc/dnf", "/var/cache") {
		if _, had := bare[name]; !had {
			t.Errorf("%s was left behind", name)
		}
	}
}
