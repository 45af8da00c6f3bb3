package provider

import (
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"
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
		EngineConfig: parsedYAML(m.EngineConfig), Manifests: plainMap(m.Manifests), SecretManifests: plainMap(m.ManifestsWO),
		Values: parsedYAML(m.Values), SecretValues: parsedYAML(m.ValuesWO), SecretEngineConfig: parsedYAML(m.EngineConfigWO),
		Registries:       m.registries(),
		WaitForNodeReady: boolOr(m.WaitForNodeReady, true), Timeout: parsedOr(time.ParseDuration, m.Timeout, defaultTimeout),
		AllowUnmanagedNodes: m.AllowUnmanagedNodes.ValueBool(), AllowDowngrade: m.AllowDowngrade.ValueBool(),
		WorkerConcurrency: parsedOr(cluster.ParseLimit, m.WorkerConcurrency, cluster.Limit{Number: 1}), Drain: m.Drain.drain(),
		SecretsVersion: m.SecretsVersion.ValueString(), Backup: m.Backup.backup(), Restore: m.Restore.restore(),
		ModifyHosts: m.ModifyHosts.ValueBool(), ModifyFirewall: m.ModifyFirewall.ValueBool(), Maintenance: m.Maintenance.maintenance(),
	}
	if !m.VirtualIP.IsNull() {
		spec.VirtualIP = parsed(netip.ParseAddr, m.VirtualIP)
		if spec.LoadBalancer == "" {
			spec.LoadBalancer = spec.VirtualIP.String()
		} else if spec.LoadBalancer != spec.VirtualIP.String() {
			spec.TLSSAN = append(spec.TLSSAN, spec.VirtualIP.String())
		}
	}
	for _, source := range m.TrustedSources {
		spec.TrustedSources = append(spec.TrustedSources, parsed(cluster.ParseAddresses, source))
	}
	nodes := prior.nodeFacts()
	profiles := map[string]cluster.Settings{}
	for name, p := range m.Profiles {
		settings := p.settings()
		settings.Concurrency = parsed(cluster.ParseLimit, p.Concurrency)
		profiles[name] = settings
	}
	for key, h := range m.Hosts {
		host := cluster.Host{
			Key: key, Role: h.role(), Target: h.target(s.ssh),
			State: h.state(), Profile: h.Profile.ValueString(),
			Hostname: h.Hostname.ValueString(), PrivateAddress: h.PrivateAddress.ValueString(), PrivateInterface: h.PrivateInterface.ValueString(),
			Environment: plainMap(h.Environment), Settings: h.settings().Over(profiles[h.Profile.ValueString()]),
		}
		host.Resolved = s.engine.SSH.Config.HostName(host.Target.Address)
		host.Removed = host.Leaving() && nodes[key].Removed.ValueBool()
		spec.Hosts = append(spec.Hosts, host)
	}
	cluster.SortHosts(spec.Hosts)
	known := prior.memory().Recall(spec.Hosts)
	bastions := bastionKeysIn(nodes, prior.isPaused)
	for i := range spec.Hosts {
		h, was := &spec.Hosts[i], spec.Hosts[i].Key
		if r := known[h.Key]; r != nil {
			id := m.Hosts[h.Key].InstanceID
			was, h.Replaced = r.Key, r.ReplacedBy(*h, id.ValueStringPointer(), id.IsUnknown())
		}
		if node := nodes[was]; !h.Replaced && strings.EqualFold(node.Address.ValueString(), h.Place()) {
			h.Target.SeenKey = node.HostKey.ValueString()
		}
		h.Target.SeenBastionKey = bastions.of(h.Target.Bastion, nodes[was])
	}
	spec.DefaultAPIHost = prior.keptAPIHost(spec)
	return spec
}

// keptAPIHost is the endpoint in state, for as long as a lone controller keeps a name that may be an alias.
// Otherwise the endpoint would move with the ssh_config of whoever plans.
func (m *clusterModel) keptAPIHost(spec *cluster.Spec) string {
	h := spec.FirstController()
	if m == nil || h == nil || m.hasBalancer() || cluster.CheckIP(h.Target.Address) == nil {
		return ""
	}
	was, err := url.Parse(m.Endpoint.ValueString())
	if err != nil || h.Replaced && h.Resolved != "" && was.Hostname() != h.Target.Address {
		return ""
	}
	for _, before := range m.Hosts {
		if before.controls() && before.Address.ValueString() == h.Target.Address {
			return was.Hostname()
		}
	}
	return ""
}

func (s settingsModel) settings() cluster.Settings {
	out := cluster.Settings{Labels: plainMap(s.NodeLabels), EngineConfig: parsedYAML(s.EngineConfig)}
	out.Ports, out.Rules = s.firewall()
	out.HoldVersion = s.HoldVersion.ValueBoolPointer()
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
	memory := cluster.Memory{UID: m.ID.ValueString(), Distro: m.Distro.ValueString(), CA: m.CA.ValueString(), Manifests: plainMap(m.Manifests)}
	memory.Backup, memory.Restore = m.Backup.backup(), m.Restore.restore()
	nodes := m.nodeFacts()
	for _, key := range slices.Sorted(maps.Keys(nodes)) {
		if node := nodes[key]; node.joined() {
			version, _ := cluster.ParseVersion(node.EngineVersion.ValueString()) // zero if it was never seen
			memory.Hosts = append(memory.Hosts, cluster.Remembered{
				Key: key, Place: node.Address.ValueString(), NodeName: node.NodeName.ValueString(),
				PrivateAddress: node.PrivateAddress.ValueString(), Role: cluster.Role(node.Role.ValueString()), Version: version,
				InstanceID: m.Hosts[key].InstanceID.ValueStringPointer(),
			})
		}
	}
	return memory
}
