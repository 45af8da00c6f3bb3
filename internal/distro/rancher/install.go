package rancher

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/systemd"
)

// Parts implements distro.Distro.
func (d Distro) Parts(role cluster.Role) []distro.Part {
	own, other := d.product+"-agent.service", d.product+"-server.service"
	if role.IsController() {
		own, other = other, own
	}
	return []distro.Part{{Name: d.product}, {Name: own, Also: d.product + "*.service", Never: other}}
}

// Vet implements distro.Distro. The engine has no validator.
func (Distro) Vet(distro.Node, distro.Desired) []host.Trial { return nil }

// Leftovers implements distro.Distro.
func (d Distro) Leftovers(distro.Node) []string { return []string{d.etc("config.yaml.d")} }

// checkLeftovers refuses the drop-ins and units that would decide which node of which cluster a new host becomes.
func (d Distro) checkLeftovers(n distro.Node) (problems problem.List) {
	if !n.Facts.Bare() {
		return nil
	}
	judge := func(file string, s settings) {
		var keys []string
		for _, key := range slices.Sorted(maps.Keys(s)) {
			_, managed := managedKeys()[key]
			harmless := s.text(key) == "false" || key == "node-name" && s.text(key) == n.Name || key == "data-dir" && s.text(key) == d.dataDir(n)
			if !harmless && (managed || listed(strings.Fields("token agent-token data-dir "+unsupportedKeys), key)) {
				keys = append(keys, key)
			}
		}
		if len(keys) > 0 {
			problems.Add(problem.Leftovers.On(n.Host.Key, "%s sets %s, which the provider must decide.", file, strings.Join(keys, ", ")))
		}
	}
	for _, file := range dropIns(n.Facts, d.etc("config.yaml")) {
		s := settings{}
		s.read(n.Facts.Files[file].Content)
		judge(file, s)
	}
	if units := n.Facts.Engine.UnitFiles; len(units) > 0 && n.Facts.Record.File(units[0]) == nil {
		service, _ := distro.Service(n.Facts) // one that cannot be read gives no flags
		flags := settings{}
		for _, f := range systemd.Flags(service.Command()) {
			flags.add(flagName(f), []string{f.Value})
		}
		judge(units[0], flags)
	}
	return problems
}
