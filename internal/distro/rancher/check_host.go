package rancher

import (
	"cmp"
	"net/netip"
	"path"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/problem"
)

// checkNewHost refuses a machine on which the engine would not start, or its pods not work.
func (d Distro) checkNewHost(n distro.Node) (problems problem.List) {
	if n.Package == nil || !n.Facts.Bare() {
		return nil
	}
	key, found, servers := n.Host.Key, n.Facts.Prerequisites, d.wanted(n.AsController())
	if p, differ := checkFamilies(n, servers); differ {
		return problem.List{p}
	}
	problems.Add(distro.CheckNetwork(n, d.Needs(n).Services, servers.text("disable-kube-proxy") != "true", "cluster-cidr and service-cidr")...)
	lacks := func(missing bool, pkg, why string) {
		if missing && !brings(n.Package, pkg) {
			problems.Add(problem.LacksPrerequisite.On(key, "%s.", why).Advising("Install %s, or bring it in the package.", pkg))
		}
	}
	// k3s carries its own.
	lacks(found.NoIptables && !d.isK3s(), "iptables", "it has no iptables, without which a pod with a host port never starts")
	lacks(found.NoAppArmorParser, "apparmor", "AppArmor is on, and it has no apparmor_parser to load the profile for containers")
	lacks(found.Enforcing && !slices.Contains(found.Policies, d.product) && len(n.Package.Definition.Spec.Config.OS.SELinux.Modules) == 0,
		d.product+"-selinux", "SELinux is enforcing, and has no policy for "+d.product)
	if found.CloudSetup {
		problems.Add(problem.CloudSetupOn.On(key, "its routing table would take traffic away from the pod network."))
	}
	if own := d.wanted(n); namedByCloud(own) && n.Host.Hostname == "" {
		problems.Add(problem.NoUsableName.On(key, "with %s or cloud-provider-name: aws, its Node gets the name that the cloud gives it.", cloudNameKey).
			Advising("Set hostname on this host to that name."))
	}
	return problems
}

// brings reports whether the package has a system package of a name.
func brings(p *bundle.Package, name string) bool {
	return slices.ContainsFunc(p.Definition.Spec.Config.OS.Files, func(f bundle.FileSpec) bool {
		return strings.HasPrefix(path.Base(f.Target), name) && slices.Contains([]string{".rpm", ".deb"}, path.Ext(f.Target))
	})
}

// checkFamilies compares the ranges, which the engine does only once it has made a cluster with them.
func checkFamilies(n distro.Node, servers settings) (_ problem.Problem, differ bool) {
	pods, services := defaultRanges(cmp.Or(n.LeaderAddress, n.Address))
	families := func(key, byDefault string) string {
		return strings.Join(collection.Map(distro.ParseRanges(cmp.Or(servers.text(key), byDefault)), func(p netip.Prefix) string {
			return distro.FamilyOf(p.Addr())
		}), " and ")
	}
	pods, services = families("cluster-cidr", pods), families("service-cidr", services)
	return problem.EngineConfigUnusable.New("cluster-cidr has %s, and service-cidr %s.", cmp.Or(pods, "no range"), cmp.Or(services, "no range")).
		Advising("Give both the same families, in the same order."), pods != services
}

const cloudNameKey = "node-name-from-cloud-provider-metadata"

// namedByCloud reports whether RKE2 sets node-name aside.
func namedByCloud(s settings) bool {
	return s.text(cloudNameKey) == "true" || s.text("cloud-provider-name") == "aws"
}
