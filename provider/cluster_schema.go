package provider

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/remote"
)

// The values of on_destroy.
const (
	destroyRefuse    = "refuse"
	destroyForget    = "forget"
	destroyUninstall = "uninstall"
)

func (*clusterResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	attrs := attributes{
		"name": required("The cluster's name, and that of its kubeconfig context. Renaming is an in-place update.", valid(cluster.CheckName)),
		"hosts": schema.MapNestedAttribute{
			Required: true, MarkdownDescription: "The machines, by a key of your choice. Deleting an entry never removes a machine: the plan is refused.",
			NestedObject: perHost(hostAttributes()),
			Validators:   []validator.Map{mapvalidator.NoNullValues(), mapvalidator.KeysAre(stringvalidator.LengthAtLeast(1))},
		},
		"package":            optional("Path, `https://` URL or `oci://` reference of the package to install from. Its credentials go in the provider's `package_credentials`. Default: none, which keeps what runs and can install no host.", stringvalidator.LengthAtLeast(1), noCredentials{}),
		"load_balancer":      optional("Name or address in front of the controllers, without a port. Several controllers need it, or `virtual_ip`. Default: that, else the only controller's `address`.", valid(cluster.CheckServerName)),
		"virtual_ip":         optional("A free address on the controllers' network, which one whose API server is ready holds. It needs keepalived on them. Default: none.", valid(cluster.CheckIP)),
		"maintenance":        maintenanceAttribute(),
		"tls_san":            listOf("More names and addresses for the API's certificate. Default: none.", cluster.CheckSAN),
		"engine_config":      optional("YAML laid over the package's `engine.config`. Maps merge; lists and scalars replace. On kubeadm it is a `ClusterConfiguration` fragment, and its key `kubelet` a `KubeletConfiguration` fragment. Default: none.", validYAML),
		"engine_config_wo":   writeOnly("YAML laid over `engine_config`, for keys that are secret. k3s and RKE2 only, since kubeadm publishes its configuration in the cluster.", validSecretYAML),
		"package_public_key": optional("A cosign public key in PEM. The package must then be signed with it. Default: no signature is checked.", valid(bundle.ValidatePublicKey)),
		"values":             optional("YAML laid over the package's values. Default: none.", validYAML),
		"values_wo":          writeOnly("YAML laid over `values`, for those that are secret.", validSecretYAML),
		"registries":         registriesAttribute(),
		"manifests":          mapOf("Kubernetes YAML by name, applied before other nodes join or are waited for. Dropping an entry, or an object from one, deletes those objects, except Namespaces, volumes, claims and CRDs. A Secret with data belongs in `manifests_wo`. Default: none.", cluster.CheckName, validManifest(cluster.CheckNoSecrets)),
		"manifests_wo":       secretManifestsAttribute(),
		"profiles": schema.MapNestedAttribute{
			Optional: true, MarkdownDescription: "Settings that hosts share, by name. Default: none.",
			NestedObject: schema.NestedAttributeObject{Attributes: profileAttributes()},
			Validators:   []validator.Map{mapvalidator.NoNullValues()},
		},
		"modify_hosts":          flag("Name every node in each host's `/etc/hosts`. Default `false`."),
		"modify_firewall":       flag("Open each host's running firewall for the cluster. One that is off stays off. Default `false`."),
		"trusted_sources":       listOf("More addresses, CIDRs or `first-last` ranges for every firewall to trust. Needs `modify_firewall`. Default: none.", parses(cluster.ParseAddresses)),
		"wait_for_node_ready":   flag("Wait until each new Node is Ready. Turn it off when a later resource installs the network plugin. Default `true`."),
		"timeout":               optional("Bound on each wait inside a run. Default `10m`.", validDuration),
		"allow_unmanaged_nodes": flag("Warn about nodes that no host accounts for, instead of refusing the plan. They are left alone either way. Default `false`."),
		"allow_downgrade":       flag("Warn about a package of an earlier patch release, instead of refusing it. An earlier minor version is always refused. Default `false`."),
		"worker_concurrency":    optional("Most workers disrupted at once: a count such as `\"3\"`, or a share such as `\"25%\"`, rounded up. Joins are not limited. Default `\"1\"`.", parses(cluster.ParseLimit)),
		"drain":                 drainAttribute(),
		"backup":                backupAttribute(),
		"restore":               restoreAttribute(),
		"secrets_version":       optional("Change it to roll out write-only values when `drift_detection` is `manifest`. A live plan sees them change by itself. Default: none."),
		"on_destroy": optional("What a destroy does: `refuse`, `forget` (leave the cluster running) or `uninstall` (wipe it, without draining). It takes effect once applied. Default `refuse`.",
			stringvalidator.OneOf(destroyRefuse, destroyForget, destroyUninstall)),
		"export_kubeconfig": flag("Store the administrator's kubeconfig in state, as `kubeconfig`. Default `false`."),
	}
	maps.Copy(attrs, outputAttributes())
	resp.Schema = schema.Schema{MarkdownDescription: "A Kubernetes cluster on machines reached over SSH.", Attributes: attrs}
}

func secretManifestsAttribute() schema.MapAttribute {
	a := mapOf("More `manifests`, for those that hold secrets. Their text is stored in neither state nor plan; the names of entries and of their objects are. Default: none.",
		cluster.CheckName, validManifest(cluster.CheckSecrets))
	a.WriteOnly, a.Sensitive = true, true
	return a
}

// settingAttributes are those that a host and a profile both have.
func settingAttributes() attributes {
	return attributes{
		"ports":          portsAttribute(),
		"firewall_rules": rulesAttribute(),
		"hold_version":   flag("Leave the engine's version alone when `package` changes, within the supported skew. Default `false`."),
		"node_labels":    mapOf("Node labels, kept through the API. A host's merge with its profile's. Default: none.", cluster.CheckLabelKey, unquoted(cluster.CheckLabelValue)),
		"node_taints":    listOf("Node taints, as `key=value:Effect`. A host's replace its profile's. Default: none.", unquoted(parses(cluster.ParseTaint))),
		"engine_config":  optional("YAML laid over the cluster's `engine_config`, the profile's before the host's. On kubeadm only the key `kubelet` can be set here. Default: none.", validYAML),
	}
}

func profileAttributes() attributes {
	attrs := settingAttributes()
	attrs["concurrency"] = optional("Most of this profile's workers disrupted at once, within `worker_concurrency`: a count or a share. Default: no limit of its own.", parses(cluster.ParseLimit))
	return attrs
}

// connectionAttributes are those that say how a host is reached.
func connectionAttributes(address schema.StringAttribute) attributes {
	return attributes{
		"address":  address,
		"user":     optional("Login name. Default: the provider's.", valid(remote.ValidateUser)),
		"port":     portNumber("SSH port. Default: the provider's."),
		"key_path": optional("Private key file. Default: the provider's."),
		"transport": optional("`native`, `openssh`, or `local` for the machine that runs the provider. Default: the provider's.",
			stringvalidator.OneOf(string(remote.Native), string(remote.OpenSSH), string(remote.Local))),
		"host_key": hostKeyAttribute(),
		"bastion":  bastionAttribute("the provider's"),
	}
}

func hostKeyAttribute() schema.StringAttribute {
	return optional("The host key to insist on, in `authorized_keys` form or as a `SHA256:` fingerprint. Default: `known_hosts` and `host_key_policy` decide.", valid(remote.ValidateHostKey))
}

func bastionAttribute(fallback string) schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{
		Optional: true, MarkdownDescription: "A jump host. Default: " + fallback + ".",
		Attributes: attributes{
			"address":  required("Its name or address.", valid(remote.ValidateAddress)),
			"user":     optional("Login name there. Default: the provider's `ssh.user`.", valid(remote.ValidateUser)),
			"port":     portNumber("Its SSH port. Default 22."),
			"key_path": optional("Private key file for it. Default: the provider's `ssh.key_path`."),
			"host_key": hostKeyAttribute(),
		},
	}
}

func hostAttributes() attributes {
	attrs := attributes{
		"state": optional("`present`; `paused`, which is neither contacted nor changed; `absent`, which is drained, removed and wiped; or `lost`, whose machine is gone. Default `present`.",
			stringvalidator.OneOf(string(cluster.Present), string(cluster.Paused), string(cluster.Absent), string(cluster.Lost))),
		"instance_id": optional("Any value that changes when the machine is replaced, such as the VM's ID. The new machine then joins in the old one's place, with a new host key. Default: none."),
		"role": required("`controller`, `worker` or `controller+worker`. On kubeadm a plain controller takes no workloads. It cannot change once the host has joined.",
			stringvalidator.OneOf(string(cluster.Controller), string(cluster.Worker), string(cluster.ControllerWorker))),
		"hostname":          optional("Node name for a new host; a joined host keeps its name. Default: the machine's own, lower-cased.", valid(cluster.CheckNodeName)),
		"private_address":   optional("Address that other nodes use. Default: discovered.", valid(cluster.CheckIP)),
		"private_interface": optional("Interface to take the private address from. Default: discovered."),
		"environment":       mapOf("Variables for the engine's services and for `/etc/environment`, such as a proxy's. The package's own win. A change restarts the engine. Default: none.", cluster.CheckVariableName, cluster.CheckVariableValue),
		"profile":           optional("Key of an entry in `profiles`. Default: none."),
	}
	maps.Copy(attrs, connectionAttributes(optional("Name or address to connect to. Required, except on a `lost` host or a finished removal. Default: none.", valid(remote.ValidateAddress))))
	maps.Copy(attrs, settingAttributes())
	return attrs
}

func outputAttributes() attributes {
	return attributes{
		"id":                     computed("The cluster's UID, which is that of the `kube-system` namespace."),
		"distro":                 computed("`k3s`, `rke2` or `upstream`."),
		"engine_version":         computed("The package's engine version, or the cluster's when there is no package."),
		"package_digest":         computed("Digest of the package's content."),
		"endpoint":               computed("URL of the Kubernetes API."),
		"cluster_ca_certificate": computed("The cluster's certificate authority, in PEM."),
		"kubeconfig":             computedSecret("The administrator's kubeconfig, if `export_kubeconfig` is set."),
		"nodes": schema.MapNestedAttribute{
			Computed: true, MarkdownDescription: "Facts about each host, under the keys of `hosts`.",
			NestedObject: perHost(nodeAttributes()),
		},
		"changes": schema.MapAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: "What this apply does on each host that it changes. It keeps its value until the next update.",
		},
		"effects": schema.MapAttribute{
			Computed: true, ElementType: effectsType,
			MarkdownDescription: "For policies: the set of things that this apply does on each host in `changes`, out of `install`, `join`, `adopt`, `upgrade`, " +
				"`configure`, `start`, `snapshot`, `drain`, `restart`, `command`, `reboot`, `delete_objects`, `delete_node`, `wipe` and `restore`. It is known, and kept, when `changes` is.",
		},
		"warnings": schema.ListNestedAttribute{
			Computed: true, NestedObject: warningObject(),
			MarkdownDescription: "The plan's warnings, which its JSON lacks otherwise, but for those that rest on what was seen of a new host. It is known, and kept, when `changes` is.",
		},
		"disrupted_hosts":   computedList("Keys of the hosts that this apply drains, restarts, maintains, restores or wipes. Unknown, or a delete action, means every host."),
		"unreachable_hosts": computedList("Keys of the hosts that the last refresh could not observe."),
		"applied_at":        computed("When the last apply ended. Unknown whenever there is work."),
	}
}
