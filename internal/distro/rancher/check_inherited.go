package rancher

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/systemd"
)

func policyKeys() []string {
	return []string{"profile", "audit-policy-file", "pod-security-admission-config-file"}
}

// policyFlag is the value that a key of policyKeys has, as such or as a flag of the API server.
func (d Distro) policyFlag(s settings, key string) string {
	flag := strings.Replace(key, "pod-security-admission", "admission-control", 1)
	for _, arg := range s["kube-apiserver-arg"] {
		if value, ok := strings.CutPrefix(undashed(arg), flag+"="); ok {
			return value
		}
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

// checkInherited judges a package on a cluster that was made by other means.
func (d Distro) checkInherited(n distro.Node, refusals, warnings *cluster.Problems) {
	isController := n.Host.Role.IsController()
	if isController && (n.Facts == nil || !n.Facts.Engine.Joined) && n.Leader != nil && n.Leader.Engine.Datastore == facts.SQLite && !d.movesToEtcd(n, n.Leader) {
		refusals.Addf(n.Host.Key, "Cluster has room for one controller", "its datastore is SQLite. To move it to etcd, which cannot be undone, "+
			"set cluster-init: true in engine_config. The database is backed up first.")
	}
	if n.Facts.Adopted() {
		d.checkAdopted(n, refusals)
	} else if !isController {
		return
	}
	base, wanted, asked := d.base(n), d.wanted(n), settings{}.over(n.Asked())
	for _, key := range policyKeys() {
		if d.policyFlag(wanted, key) != "" && d.policyFlag(base, key) == "" && d.policyFlag(asked, key) == "" {
			refusals.Add(distro.Unasked(key))
		}
	}
	for _, key := range strings.Fields(mustMatchKeys) {
		// The others are judged above or as fixed settings, or only gain items.
		judged := key == "profile" || repeatable(key) || slices.ContainsFunc(d.fixedKeys(n), func(fixed [2]string) bool { return fixed[0] == key })
		if !judged && asked[key] == nil && !sameSetting(key, base.text(key), wanted.text(key)) {
			refusals.Add(distro.Unasked(key))
		}
	}
	if !isController || !n.Facts.Adopting() {
		return
	}
	how := func(key, flag, file string) string {
		if d.isK3s() {
			return fmt.Sprintf("kube-apiserver-arg: [%s=%s]", flag, d.etc(file))
		}
		return key + ": " + d.etc(file)
	}
	if distro.AuditPolicy(n) != nil && !d.usesPolicy(n, d.etc(auditFile)) {
		warnings.Add(distro.Withheld("audit policy", how("audit-policy-file", "audit-policy-file", auditFile)))
	}
	if distro.PodSecurity(n) != nil && !d.usesPolicy(n, d.etc(podSecurityFile)) {
		warnings.Add(distro.Withheld("pod security", how("pod-security-admission-config-file", "admission-control-config-file", podSecurityFile)))
	}
}

// checkAdopted refuses a host whose setup a package could not keep or override.
func (d Distro) checkAdopted(n distro.Node, refusals *cluster.Problems) {
	service, err := distro.Service(n.Facts, unitDropIn(n.Facts))
	if err != nil {
		refusals.Add(distro.Unmanageable(n, "its flags cannot be read: %v.", err))
	} else if len(service.Words) > 0 && !slices.Contains(service.Command(), side(n)) {
		refusals.Add(distro.Unmanageable(n, "its unit starts %s, which hides the engine's flags. Have ExecStart run %s %s itself.", service.Words[0], d.product, side(n)))
	}
	found, ours := d.found(n.Facts), d.restated(n)
	for _, key := range strings.Fields(unsupportedKeys) {
		if value := found.text(key); key != "with-node-id" && value != "" && value != "false" && (key != "https-listen-port" || value != cluster.APIPort) {
			refusals.Add(distro.Unmanageable(n, "it runs with %s, which is not supported.", key))
		}
	}
	if file := d.wanted(n).text("private-registry"); file != "" && file != d.etc(registriesFile) && len(n.Spec.Registries) > 0 {
		refusals.Add(distro.Unmanageable(n, "private-registry names another file, so registries would have no effect. Set private-registry: %s in engine_config, after copying the file there.",
			d.etc(registriesFile)))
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
		refusals.Add(distro.Unmanageable(n, "%s would have no effect, since its unit's ExecStart sets that through a variable. Write the flag out there, or drop the key.",
			strings.Join(slices.Compact(slices.Sorted(slices.Values(moved))), ", ")))
	}
}
