package rancher

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/systemd"
)

func policyKeys() []string {
	return []string{"profile", "audit-policy-file", "pod-security-admission-config-file"}
}

// policyKey is RKE2's own key for a policy's flag.
func policyKey(p distro.Policy) string {
	return strings.Replace(p.Flag, "admission-control", "pod-security-admission", 1)
}

// policyFlag is the value that a key of policyKeys has, as such or as a flag of the API server.
func (d Distro) policyFlag(s settings, key string) string {
	flag := strings.Replace(key, "pod-security-admission", "admission-control", 1)
	if given := flagValues(s["kube-apiserver-arg"], flag); len(given) > 0 {
		return given[0]
	}
	if d.isK3s() {
		return ""
	}
	return s.text(key)
}

func (d Distro) usesPolicy(n distro.Node, file string) bool {
	wanted := d.wanted(n)
	return slices.ContainsFunc(policyKeys(), func(key string) bool { return d.policyFlag(wanted, key) == file })
}

// checkAdoptedCluster judges a package on a cluster that was made by other means.
func (d Distro) checkAdoptedCluster(n distro.Node, problems *problem.List) {
	isController := n.Host.Role.IsController()
	if isController && (n.Facts == nil || !n.Facts.Engine.Joined) && n.Leader != nil && n.Leader.Engine.Datastore == survey.SQLite &&
		!d.movesToEtcd(n, n.Leader) {
		problems.Add(problem.RoomForOneController.On(n.Host.Key, "its datastore is SQLite.").
			Advising("To move it to etcd, which cannot be undone, set cluster-init: true in engine_config. The database is backed up first."))
	}
	if n.Facts.Adopted() {
		d.checkAdoptedHost(n, problems)
	} else if !isController {
		return
	}
	base, wanted, asked := d.base(n), d.wanted(n), settings{}.over(n.Asked())
	for _, key := range policyKeys() {
		// Of all the settings below, only the profile does anything on a worker.
		if (isController || key == "profile") && d.policyFlag(wanted, key) != "" && d.policyFlag(base, key) == "" && d.policyFlag(asked, key) == "" {
			problems.Add(distro.Unasked(key))
		}
	}
	if !isController {
		return
	}
	for _, key := range strings.Fields(mustMatchKeys) {
		// The others are judged above or as fixed settings, or only gain items.
		judged := key == "profile" || repeatable(key) || d.isFixed(n, key)
		if !judged && asked[key] == nil && !sameSetting(key, base.text(key), wanted.text(key)) {
			problems.Add(distro.Unasked(key))
		}
	}
	if !n.Facts.Unpackaged() {
		return
	}
	for _, p := range distro.Policies(n, d.etc("")) {
		how := policyKey(p) + ": " + p.Path
		if d.isK3s() {
			how = fmt.Sprintf("kube-apiserver-arg: [%s=%s]", p.Flag, p.Path)
		}
		if p.Document != nil && !d.usesPolicy(n, p.Path) {
			problems.Add(p.Withheld(how))
		}
	}
}

// checkAdoptedHost refuses a host whose setup a package could not keep or override.
func (d Distro) checkAdoptedHost(n distro.Node, problems *problem.List) {
	service, err := distro.Service(n.Facts, unitDropIn(n.Facts))
	if err != nil {
		problems.Add(distro.Unmanageable(n, "its flags cannot be read: %v.", err))
	} else if len(service.Words) > 0 && !slices.Contains(service.Command(), string(sideOf(n))) {
		problems.Add(distro.Unmanageable(n, "its unit starts %s, which hides the engine's flags. "+
			"Have ExecStart run %s %s itself.", service.Words[0], d.product, sideOf(n)))
	}
	ours := d.restated(n)
	for _, key := range d.original(n.Facts).unmanageable() {
		problems.Add(distro.Unmanageable(n, "it runs with %s, which is not supported.", key))
	}
	if file := d.wanted(n).text("private-registry"); file != "" && file != d.etc(registriesFile) && len(n.Spec.Registries) > 0 {
		problems.Add(distro.Unmanageable(n, "private-registry names another file, so registries would have no effect. "+
			"Set private-registry: %s in engine_config, after copying the file there.", d.etc(registriesFile)))
	}
	rest, moved := d.withoutFlags(n.Facts, slices.Collect(maps.Keys(ours))...)
	var staying []string
	for _, f := range systemd.Flags(service.Command()) {
		if _, restated := ours[flagName(f)]; restated {
			moved = append(moved, flagName(f))
		} else {
			staying = append(staying, f.Words...)
		}
	}
	if !slices.Equal(rest.Command(), staying) {
		problems.Add(distro.Unmanageable(n, "%s would have no effect, since its unit's ExecStart sets that through a variable. "+
			"Write the flag out there, or drop the key.",
			strings.Join(slices.Compact(slices.Sorted(slices.Values(moved))), ", ")))
	}
}
