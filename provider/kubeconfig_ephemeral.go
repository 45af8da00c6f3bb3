package provider

import (
	"cmp"
	"context"
	"maps"
	"net"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/engine"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/remote"
)

type kubeconfigEphemeral struct{ *settings }

var _ ephemeral.EphemeralResource = (*kubeconfigEphemeral)(nil)

type kubeconfigModel struct {
	Nodes     types.Map    `tfsdk:"nodes"`
	ClusterID types.String `tfsdk:"cluster_id"`
	Endpoint  types.String `tfsdk:"endpoint"`
	Name      types.String `tfsdk:"name"`
	SSH       *sshModel    `tfsdk:"ssh"`

	Raw               types.String `tfsdk:"raw"`
	Host              types.String `tfsdk:"host"`
	CA                types.String `tfsdk:"cluster_ca_certificate"`
	ClientCertificate types.String `tfsdk:"client_certificate"`
	ClientKey         types.String `tfsdk:"client_key"`
}

func (*kubeconfigEphemeral) Metadata(_ context.Context, req ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_kubeconfig"
}

func (*kubeconfigEphemeral) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "The administrator's credentials for a cluster, read from a controller for one run. They reach neither state nor plan.",
		Attributes: map[string]schema.Attribute{
			"nodes": schema.MapNestedAttribute{
				Required: true, NestedObject: givenNode(), MarkdownDescription: "The cluster's `nodes`, or the controllers among them. They carry the pinned keys of hosts and bastions.",
			},
			"cluster_id": required("The cluster's `id`. It defers the read until the cluster exists, and a controller must prove to have it."),
			"endpoint":   optional("URL of the API, such as the cluster's `endpoint`. Default: the name that the controller has for the control plane, else its own address.", validEndpoint),
			"name":       optional("Name of the kubeconfig's cluster and context. Default: the cluster's.", valid(cluster.CheckName)),
			"ssh":        sshAttribute("Connection settings, for controllers that have their own. Default: the provider's, one by one."),

			"raw":                    computedSecret("The kubeconfig."),
			"host":                   computed("URL of the API."),
			"cluster_ca_certificate": computed("The cluster's certificate authority, in PEM."),
			"client_certificate":     computedSecret("The administrator's certificate, in PEM."),
			"client_key":             computedSecret("Its key, in PEM."),
		},
	}
}

// givenNode is an entry of nodes as an input. Each fact is optional, since the value
// may come from the state of another workspace, which an earlier release wrote.
func givenNode() schema.NestedAttributeObject {
	return schema.NestedAttributeObject{Attributes: collection.MapValues(nodeAttributes(), func(a attribute) schema.Attribute {
		description := a.GetMarkdownDescription() + " Default: null."
		if a.GetType().Equal(types.BoolType) {
			return flag(description)
		}
		return optional(description)
	})}
}

func (k *kubeconfigEphemeral) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	diags := &resp.Diagnostics
	var m kubeconfigModel
	if diags.Append(req.Config.Get(ctx, &m)...); diags.HasError() {
		return
	}
	if k.engine.Unconfigured {
		unknown := types.StringUnknown()
		m.Raw, m.Host, m.CA, m.ClientCertificate, m.ClientKey = unknown, unknown, unknown, unknown, unknown
		diags.Append(resp.Result.Set(ctx, m)...)
		return
	}
	ssh := m.SSH.over(k.ssh)
	controllers := controllersIn(knownNodes(m.Nodes), ssh)
	if len(controllers) == 0 {
		report(diags, problem.NoControllerToAsk.New("nodes holds no controller that has joined."))
		return
	}
	c, err := engine.Credentials(ctx, ssh.options(k.engine.SSH.ConnectTimeout), controllers, m.ClusterID.ValueString())
	if fail(diags, err, problem.NoCredentials, "") {
		return
	}
	c.Server = cmp.Or(m.Endpoint.ValueString(), apiURL(c.Endpoint))
	raw, err := c.Kubeconfig(cmp.Or(m.Name.ValueString(), c.Name))
	if fail(diags, err, problem.Internal, "") {
		return
	}
	m.Raw, m.Host, m.CA = textOrNull(string(raw)), textOrNull(c.Server), textOrNull(c.CA)
	m.ClientCertificate, m.ClientKey = textOrNull(c.ClientCertificate), textOrNull(c.ClientKey)
	diags.Append(resp.Result.Set(ctx, m)...)
}

// apiURL takes a name or address, with or without a port.
func apiURL(endpoint string) string {
	if _, _, err := net.SplitHostPort(endpoint); err != nil {
		endpoint = net.JoinHostPort(endpoint, cluster.APIPort)
	}
	return "https://" + endpoint
}

// controllersIn lists the controllers among a cluster's nodes, each with its pinned key.
func controllersIn(nodes map[string]nodeModel, ssh sshModel) []cluster.Host {
	var hosts []cluster.Host
	bastions := bastionKeysIn(nodes, func(string) bool { return false })
	for _, key := range slices.Sorted(maps.Keys(nodes)) {
		n, role := nodes[key], cluster.Role(nodes[key].Role.ValueString())
		if !role.IsController() || !n.joined() || n.OS.IsNull() { // one that was never observed has no key to check
			continue
		}
		t := connectionModel{endpointModel: endpointModel{Address: n.Address, HostKey: n.HostKey}}.target(ssh)
		if address, port, err := net.SplitHostPort(t.Address); err == nil {
			t.Address = address
			t.Port, _ = strconv.Atoi(port) // it was written from a number
		} else if t.Port != 0 {
			t.Port = sshPort
		}
		if t.SeenBastionKey = bastions.of(t.Bastion, n); n.HostKey.IsNull() {
			t = remote.Target{Endpoint: remote.Endpoint{Address: t.Address}, Transport: remote.Local}
		}
		hosts = append(hosts, cluster.Host{Key: key, Role: role, Target: t, Hostname: n.NodeName.ValueString()})
	}
	return hosts
}
