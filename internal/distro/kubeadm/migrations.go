package kubeadm

import (
	"cmp"
	"slices"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/yamldoc"
)

// movables have for their defaults what kubeadm derives from a ClusterConfiguration.
func movables(config yamldoc.Map) []distro.Movable {
	derived := map[string]string{
		"etcd-servers":             localEtcd,
		"service-cluster-ip-range": serviceSubnet(config),
		"cluster-cidr":             field[string](config, "networking.podSubnet"),
		"data-dir":                 cmp.Or(field[string](config, "etcd.local.dataDir"), defaultEtcdDir),
	}
	all := distro.MovableFlags()
	for i, m := range all {
		all[i].Default = cmp.Or(derived[m.Key], m.Default)
	}
	return all
}

const localEtcd = "https://127.0.0.1:2379"

// meaning is what a flag's value comes to. kubeadm picks the family of etcd's loopback address by itself.
func meaning(m distro.Movable, value string) string {
	if m.Key == "etcd-servers" && value == "https://[::1]:2379" {
		return localEtcd
	}
	return cmp.Or(value, m.Default)
}

// configured is the value that kubeadm gives a flag. Of a repeated one the last counts.
func configured(config yamldoc.Map, m distro.Movable) string {
	all, value := components(), ""
	c := all[slices.IndexFunc(all, func(c component) bool { return c.program == m.Program })]
	for _, a := range extraArgs(config, c.section) {
		if a.Name == m.Key {
			value = a.Value
		}
	}
	return meaning(m, value)
}

// Migrations implements distro.Distro. A restart writes the static pods anew,
// and so drops a flag that was only edited into one.
func (Distro) Migrations(n distro.Node, _ *survey.Host) []distro.Migration {
	if !n.Host.Role.IsController() {
		return nil
	}
	config := clusterFragment(n)
	var all []distro.Migration
	for _, m := range movables(config) {
		if pod := podOf(n, m.Program); pod.exists {
			all = append(all, distro.Migration{Movable: m, Running: meaning(m, pod.flag(m.Key)), Next: configured(config, m)})
		}
	}
	return all
}
