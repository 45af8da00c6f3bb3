package provider

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/cluster"
)

// clusterModel is a cargoship_cluster with no unknown input. Config is read
// into it through readConfig, which sets unknown values aside.
type clusterModel struct {
	Name                types.String             `tfsdk:"name"`
	Hosts               map[string]hostModel     `tfsdk:"hosts"`
	Package             types.String             `tfsdk:"package"`
	LoadBalancer        types.String             `tfsdk:"load_balancer"`
	VirtualIP           types.String             `tfsdk:"virtual_ip"`
	Maintenance         *maintenanceModel        `tfsdk:"maintenance"`
	TLSSAN              []types.String           `tfsdk:"tls_san"`
	EngineConfig        types.String             `tfsdk:"engine_config"`
	PackagePublicKey    types.String             `tfsdk:"package_public_key"`
	Values              types.String             `tfsdk:"values"`
	ValuesWO            types.String             `tfsdk:"values_wo"`
	EngineConfigWO      types.String             `tfsdk:"engine_config_wo"`
	Registries          map[string]registryModel `tfsdk:"registries"`
	Manifests           map[string]types.String  `tfsdk:"manifests"`
	ManifestsWO         map[string]types.String  `tfsdk:"manifests_wo"`
	Profiles            map[string]profileModel  `tfsdk:"profiles"`
	ModifyHosts         types.Bool               `tfsdk:"modify_hosts"`
	ModifyFirewall      types.Bool               `tfsdk:"modify_firewall"`
	TrustedSources      []types.String           `tfsdk:"trusted_sources"`
	WaitForNodeReady    types.Bool               `tfsdk:"wait_for_node_ready"`
	Timeout             types.String             `tfsdk:"timeout"`
	AllowUnmanagedNodes types.Bool               `tfsdk:"allow_unmanaged_nodes"`
	AllowDowngrade      types.Bool               `tfsdk:"allow_downgrade"`
	WorkerConcurrency   types.String             `tfsdk:"worker_concurrency"`
	Drain               *drainModel              `tfsdk:"drain"`
	Backup              *backupModel             `tfsdk:"backup"`
	Restore             *restoreModel            `tfsdk:"restore"`
	SecretsVersion      types.String             `tfsdk:"secrets_version"`
	OnDestroy           types.String             `tfsdk:"on_destroy"`
	ExportKubeconfig    types.Bool               `tfsdk:"export_kubeconfig"`
	outputsModel
}

func (m *clusterModel) hasBalancer() bool { return !m.LoadBalancer.IsNull() || !m.VirtualIP.IsNull() }

type hostModel struct {
	connectionModel
	settingsModel
	Role             types.String            `tfsdk:"role"`
	State            types.String            `tfsdk:"state"`
	InstanceID       types.String            `tfsdk:"instance_id"`
	Hostname         types.String            `tfsdk:"hostname"`
	PrivateAddress   types.String            `tfsdk:"private_address"`
	PrivateInterface types.String            `tfsdk:"private_interface"`
	Profile          types.String            `tfsdk:"profile"`
	Environment      map[string]types.String `tfsdk:"environment"`
}

func (h hostModel) role() cluster.Role { return cluster.Role(h.Role.ValueString()) }

func (h hostModel) state() cluster.State { return cluster.State(h.State.ValueString()) }

func (h hostModel) leaving() bool { return cluster.Host{State: h.state()}.Leaving() }

// controls reports whether the host is a controller that stays.
func (h hostModel) controls() bool { return h.role().IsController() && !h.leaving() }

type profileModel struct {
	settingsModel
	Concurrency types.String `tfsdk:"concurrency"`
}

type settingsModel struct {
	// An item of these two is nil while it is not known.
	Ports         []*portModel `tfsdk:"ports"`
	FirewallRules []*ruleModel `tfsdk:"firewall_rules"`

	HoldVersion  types.Bool              `tfsdk:"hold_version"`
	NodeLabels   map[string]types.String `tfsdk:"node_labels"`
	NodeTaints   []types.String          `tfsdk:"node_taints"`
	EngineConfig types.String            `tfsdk:"engine_config"`
}

// outputsModel is the computed attributes, any of which may be unknown in a plan.
type outputsModel struct {
	ID               types.String `tfsdk:"id"`
	Distro           types.String `tfsdk:"distro"`
	EngineVersion    types.String `tfsdk:"engine_version"`
	PackageDigest    types.String `tfsdk:"package_digest"`
	Endpoint         types.String `tfsdk:"endpoint"`
	CA               types.String `tfsdk:"cluster_ca_certificate"`
	Kubeconfig       types.String `tfsdk:"kubeconfig"`
	Nodes            types.Map    `tfsdk:"nodes"`
	Changes          types.Map    `tfsdk:"changes"`
	Effects          types.Map    `tfsdk:"effects"`
	Warnings         types.List   `tfsdk:"warnings"`
	DisruptedHosts   types.List   `tfsdk:"disrupted_hosts"`
	UnreachableHosts types.List   `tfsdk:"unreachable_hosts"`
	AppliedAt        types.String `tfsdk:"applied_at"`
}

// readState returns the cluster in state, or nil if there is none.
func readState(ctx context.Context, state tfsdk.State, diags *diag.Diagnostics) *clusterModel {
	if state.Raw.IsNull() {
		return nil
	}
	var m clusterModel
	m.read(ctx, state, diags)
	return &m
}

// readPlan returns the planned cluster with its write-only values, which only
// the configuration has.
func readPlan(ctx context.Context, plan tfsdk.Plan, config tfsdk.Config, diags *diag.Diagnostics) *clusterModel {
	var planned, m clusterModel
	diags.Append(plan.Get(ctx, &planned)...)
	diags.Append(config.Get(ctx, &m)...)
	m.outputsModel = planned.outputsModel
	return &m
}

// withoutSecrets is the model as state may hold it, after a failure too.
func (m *clusterModel) withoutSecrets() *clusterModel {
	public := *m
	public.ValuesWO, public.EngineConfigWO, public.Registries = types.StringNull(), types.StringNull(), maps.Clone(m.Registries)
	public.ManifestsWO = nil
	for name, r := range public.Registries {
		r.PasswordWO, r.TokenWO = types.StringNull(), types.StringNull()
		public.Registries[name] = r
	}
	return &public
}
