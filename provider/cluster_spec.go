package provider

import (
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/yamldoc"
)

const defaultTimeout = 10 * time.Minute

// spec translates a validated configuration. The host keys pinned in prior,
// which may be nil, go with the addresses they were seen at.
func (m *clusterModel) spec(s *settings, prior *clusterModel) *cluster.Spec {
	spec := &cluster.Spec{
		Name: m.Name.ValueString(), LoadBalancer: m.LoadBalancer.ValueString(), TLSSAN: plainList(m.TLSSAN),
		EngineConfig: parsedYAML(m.EngineConfig), Manifests: plainMap(m.Manifests),
		Values: parsedYAML(m.Values), SecretValues: parsedYAML(m.ValuesWO), SecretEngineConfig: parsedYAML(m.EngineConfigWO),
		Registries:       m.registries(),
		WaitForNodeReady: boolOr(m.WaitForNodeReady, true), Timeout: durationOr(m.Timeout, defaultTimeout),
		AllowUnmanagedNodes: m.AllowUnmanagedNodes.ValueBool(),
	}
	pins := map[string]string{}
	for _, node := range prior.nodeFacts() {
		pins[node.Address.ValueString()] = node.HostKey.ValueString()
	}
	profiles := map[string]cluster.Settings{}
	for name, p := range m.Profiles {
		profiles[name] = p.settings()
	}
	for key, h := range m.Hosts {
		host := cluster.Host{
			Key: key, Role: cluster.Role(h.Role.ValueString()), Target: h.target(s.ssh),
			Hostname: h.Hostname.ValueString(), PrivateAddress: h.PrivateAddress.ValueString(), PrivateInterface: h.PrivateInterface.ValueString(),
			Settings: h.settings().Over(profiles[h.Profile.ValueString()]),
		}
		host.Target.SeenKey = pins[host.Place()]
		spec.Hosts = append(spec.Hosts, host)
	}
	cluster.SortHosts(spec.Hosts)
	return spec
}

func (s settingsModel) settings() cluster.Settings {
	out := cluster.Settings{Labels: plainMap(s.NodeLabels), EngineConfig: parsedYAML(s.EngineConfig)}
	if s.NodeTaints != nil {
		out.Taints = []cluster.Taint{}
	}
	for _, text := range plainList(s.NodeTaints) {
		if t, err := cluster.ParseTaint(text); err == nil {
			out.Taints = append(out.Taints, t)
		}
	}
	return out
}

// parsedYAML reads YAML that a validator has accepted.
func parsedYAML(value types.String) yamldoc.Map {
	if value.IsNull() {
		return nil
	}
	m, _ := yamldoc.Parse([]byte(value.ValueString()))
	return m
}

// memory is what a cluster in state, which may be nil, recalls.
func (m *clusterModel) memory() cluster.Memory {
	if m == nil {
		return cluster.Memory{}
	}
	memory := cluster.Memory{UID: m.ID.ValueString(), Distro: m.Distro.ValueString(), CA: m.CA.ValueString(), Endpoint: m.Endpoint.ValueString()}
	nodes := m.nodeFacts()
	for _, key := range slices.Sorted(maps.Keys(nodes)) {
		if node := nodes[key]; node.joined() {
			memory.Hosts = append(memory.Hosts, cluster.Remembered{
				Key: key, Place: node.Address.ValueString(), NodeName: node.NodeName.ValueString(),
				PrivateAddress: node.PrivateAddress.ValueString(), Role: cluster.Role(node.Role.ValueString()),
			})
		}
	}
	return memory
}
