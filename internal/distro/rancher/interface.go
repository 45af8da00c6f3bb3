package rancher

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/yamldoc"
)

// The network plugins send pod traffic through the default route's interface unless they are told another. That is
// decided as a cluster is made: nodes that moved one by one could not reach each other's pods meanwhile.

// steeringKey is the key of k3s, and in a host's record marks the file by which we tell either engine's plugin.
const steeringKey = "flannel-iface"

// plugin is one of RKE2's charts for the pod network.
type plugin struct {
	chart string
	// values choose an interface. word is in any values that do, in lower case.
	values func(iface string, services distro.Ranges) yamldoc.Map
	word   string
	// byAddress is set when the values do not name the interface.
	byAddress bool
}

var plugins = map[string]plugin{
	"canal": {chart: "rke2-canal", word: "iface", values: func(iface string, _ distro.Ranges) yamldoc.Map {
		return yamldoc.Map{"flannel": yamldoc.Map{"iface": iface}}
	}},
	"flannel": {chart: "rke2-flannel", word: "iface", values: func(iface string, _ distro.Ranges) yamldoc.Map {
		return yamldoc.Map{"flannel": yamldoc.Map{"args": []any{"--ip-masq", "--kube-subnet-mgr", "--iface=" + iface}}}
	}},
	"calico": {chart: "rke2-calico", word: "autodetection", byAddress: true, values: func(_ string, services distro.Ranges) yamldoc.Map {
		network := yamldoc.Map{}
		for _, r := range services {
			network["nodeAddressAutodetection"+strings.ToUpper(distro.FamilyOf(r.Addr())[2:])] = yamldoc.Map{"kubernetes": "NodeInternalIP"}
		}
		return yamldoc.Map{"installation": yamldoc.Map{"calicoNetwork": network}}
	}},
}

// machine is a host with the address that its Node has, or will have.
type machine struct {
	*survey.Host
	address string
}

func machineOf(n distro.Node) machine { return machine{n.Facts, n.Address} }

func leaderOf(n distro.Node) machine { return machine{n.Leader, n.LeaderAddress} }

// private is the interface of the address, or empty where that is not known.
func (m machine) private() string {
	if m.Host == nil {
		return ""
	}
	return m.InterfaceOf(m.address)
}

// apart reports whether the address is not on the default route's interface.
func (m machine) apart() bool { return m.private() != "" && m.private() != m.DefaultInterface }

func (m machine) member() bool { return m.Host != nil && m.Engine.Joined }

// told reports whether a member got its interface from us.
func (m machine) told() bool {
	return m.Record != nil && slices.ContainsFunc(m.Record.Files, func(f record.File) bool { return slices.Contains(f.Keys, steeringKey) })
}

// flannelFree reports whether k3s runs flannel, and nothing in the configuration says where.
func (d Distro) flannelFree(n distro.Node) bool {
	own, servers := d.wanted(n), d.wanted(n.AsController())
	return own[steeringKey] == nil && own["vpn-auth"] == nil && own["vpn-auth-file"] == nil &&
		servers.text("flannel-backend") != "none" && servers.text("flannel-external-ip") != "true"
}

// astray reports whether a member of k3s sends pod traffic through another interface than its Node's.
func (d Distro) astray(m machine) bool {
	return m.member() && m.apart() && !m.told() && d.running(m.Host)[steeringKey] == nil
}

// flannelInterface is the value of steeringKey that we give a node of k3s, if any.
func (d Distro) flannelInterface(n distro.Node) string {
	own := machineOf(n)
	if !d.isK3s() || own.member() && !own.told() || !own.member() && (!own.apart() || d.astray(leaderOf(n))) || !d.flannelFree(n) {
		return ""
	}
	return own.private()
}

// freePlugin is the plugin of RKE2, unless the package or the configuration chooses its interface.
// declared is set when a manifest has its HelmChartConfig, of which there can be only one.
func (d Distro) freePlugin(n distro.Node) (p plugin, declared, free bool) {
	names := strings.Split(cmp.Or(d.wanted(n.AsController()).text("cni"), "canal"), ",")
	if p, free = plugins[strings.TrimSpace(names[len(names)-1])]; !free || n.ClusterAdopted() {
		return p, false, false
	}
	var values string
	for _, a := range n.Package.AddOns {
		if a.Chart == p.chart {
			values += a.Values
		}
	}
	for _, chart := range declaredCharts(n) {
		if chart.Name == p.chart {
			values, declared = values+string(chart.Text()), true
		}
	}
	return p, declared, !strings.Contains(strings.ToLower(values), p.word)
}

// steers reports whether the controllers of RKE2 tell their plugin its interface. They all do, or none.
func steers(m, leader machine) bool {
	switch {
	case m.member():
		return m.told()
	case leader.member():
		return leader.told()
	}
	return leader.apart()
}

// steerPlugin adds the interface to the override for RKE2's plugin, and names that chart if it does.
func (d Distro) steerPlugin(n distro.Node, addOns []bundle.AddOn) (_ []bundle.AddOn, chart string) {
	own := machineOf(n)
	if d.isK3s() || own.private() == "" || !steers(own, leaderOf(n)) {
		return addOns, ""
	}
	p, declared, free := d.freePlugin(n)
	if !free || declared {
		return addOns, ""
	}
	addOns = slices.Clone(addOns)
	i := slices.IndexFunc(addOns, func(a bundle.AddOn) bool { return a.Chart == p.chart })
	if i < 0 {
		i, addOns = len(addOns), append(addOns, bundle.AddOn{Chart: p.chart, Override: true})
	}
	theirs, _ := yamldoc.Parse([]byte(addOns[i].Values)) // the package has checked them
	text, _ := yamldoc.Marshal(yamldoc.Merge(p.values(own.private(), d.Needs(n).Services), theirs))
	addOns[i].Values = strings.TrimPrefix(string(text), "---\n")
	return addOns, p.chart
}

// checkInterface refuses a new host whose pod traffic would take another network than its Node's, and warns of a member's.
func (d Distro) checkInterface(n distro.Node) problem.List {
	own, leader := machineOf(n), leaderOf(n)
	if own.private() == "" || n.Package == nil || n.ClusterAdopted() || !own.apart() && (d.isK3s() || leader.private() == own.private()) {
		return nil
	}
	used, remedy := own.DefaultInterface, "Set "+steeringKey+" in engine_config: to that interface, or to "+own.private()+" on all hosts in one apply."
	if d.isK3s() && (!d.astray(own) || !d.flannelFree(n)) {
		return nil
	}
	if !d.isK3s() {
		p, declared, free := d.freePlugin(n)
		if told := leader.Host != nil && steers(leader, leader) && !declared; !free || told && p.byAddress {
			return nil
		} else if told {
			used = leader.private()
		}
		example, _ := json.Marshal(p.values(own.private(), d.Needs(n).Services)) // it holds only text
		remedy = fmt.Sprintf("Give %s values that suit every host, such as %s, in a HelmChartConfig in manifests. Canal also takes flannel.regexIface.",
			p.chart, example)
	}
	if used == own.private() {
		return nil
	}
	// A new host does as the cluster does, if that has always gone its own way.
	settled := own.member() || leader.member() && leader.apart() && !leader.told()
	return problem.List{problem.PodsOnOtherNetwork.On(n.Host.Key, "its private address is on %s, and the network plugin would use %s.",
		own.private(), cmp.Or(used, "the default route's interface")).Advising("%s", remedy).WarningIf(settled)}
}
