package provider

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	resourceschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/remote"
)

type factsDataSource struct{ *settings }

var _ datasource.DataSource = (*factsDataSource)(nil)

type factsModel struct {
	Hosts                map[string]connectionModel `tfsdk:"hosts"`
	Nodes                types.Map                  `tfsdk:"nodes"`
	Ready                types.Bool                 `tfsdk:"ready"`
	EtcdHealthy          types.Bool                 `tfsdk:"etcd_healthy"`
	CertificatesExpireAt types.String               `tfsdk:"certificates_expire_at"`
}

func (*factsDataSource) Metadata(_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_cluster_facts"
}

func (*factsDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	nested := func(attrs attributes) schema.NestedAttributeObject {
		return schema.NestedAttributeObject{Attributes: collection.MapValues(attrs, func(a attribute) schema.Attribute { return a })}
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "Facts about machines and the cluster that they form. It only reads, and a host that does not answer is a warning.",
		Attributes: map[string]schema.Attribute{
			"hosts": schema.MapNestedAttribute{
				Required: true, MarkdownDescription: "The machines, by a key of your choice.",
				NestedObject: nested(connectionAttributes(required("Name or address to connect to.", valid(remote.ValidateAddress)))),
				Validators:   []validator.Map{mapvalidator.NoNullValues(), mapvalidator.SizeAtLeast(1)},
			},
			"nodes": schema.MapNestedAttribute{
				Computed: true, MarkdownDescription: "Facts about each host, under the keys of `hosts`. One that did not answer has only its `address`.",
				NestedObject: nested(machineAttributes()),
			},
			"ready":                  computedFlag("Whether every host answered and is a Ready node of one cluster. That takes a controller among them."),
			"etcd_healthy":           computedFlag("Whether every member of the cluster's etcd is healthy. Null if no host that answered has etcd."),
			"certificates_expire_at": computed("When the first certificate that needs renewing expires, in RFC 3339. Null if no host has one."),
		},
	}
}

func (d *factsDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	diags := &resp.Diagnostics
	var m factsModel
	if diags.Append(req.Config.Get(ctx, &m)...); diags.HasError() {
		return
	}
	if d.engine.Unconfigured {
		report(diags, problem.ProviderUnknown.New("It depends on values that are only known after an apply.").
			Advising("Add depends_on to this data source, so that it is read then."))
		return
	}
	var hosts []cluster.Host
	for _, key := range slices.Sorted(maps.Keys(m.Hosts)) {
		hosts = append(hosts, cluster.Host{Key: key, Role: cluster.Controller, Target: m.Hosts[key].target(d.ssh)}) // any of them may be one
	}
	health, err := d.engine.Health(ctx, hosts)
	if fail(diags, err, problem.Internal, "") {
		return
	}
	nodes := map[string]nodeModel{}
	for _, h := range health.Hosts {
		nodes[h.Key] = factsOf(h)
	}
	warn(diags, health.Warnings)
	m.Nodes, m.EtcdHealthy = machinesValue(nodes), types.BoolPointerValue(health.EtcdHealthy)
	if !d.engine.ManifestMode {
		m.Ready = types.BoolValue(health.Ready)
	}
	if !health.Expires.IsZero() {
		m.CertificatesExpireAt = types.StringValue(health.Expires.UTC().Format(time.RFC3339))
	}
	diags.Append(resp.State.Set(ctx, m)...)
}

func machineAttributes() attributes {
	attrs := nodeAttributes()
	attrs["kernel"] = computed("The release of the kernel that runs.")
	attrs["reboot_required"] = computedFlag("Whether the system has flagged a reboot, or has a newer kernel than the one that runs.")
	return attrs
}

func machinesValue(nodes map[string]nodeModel) types.Map {
	typ, entries := resourceschema.NestedAttributeObject{Attributes: machineAttributes()}.Type().(types.ObjectType), nodesValue(nodes).Elements()
	for key, entry := range entries {
		values := entry.(types.Object).Attributes()
		values["kernel"], values["reboot_required"] = nodes[key].Kernel, nodes[key].RebootRequired
		entries[key] = types.ObjectValueMust(typ.AttrTypes, values)
	}
	return types.MapValueMust(typ, entries)
}
