//go:build lab

package acceptance

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

const (
	providerSource = "terraform.local/cargoship/cargoship"
	clusterAddress = "cargoship_cluster.test"
	testRegistry   = "registry.cargoship.test"
	// secret is the value of the ephemeral variable of that name.
	secret = "marker-7c1e5b"
)

// config is a root module with one cluster.
type config struct {
	Provider providerBlock
	Cluster  clusterBlock
	// LateAddress names a host whose address comes from another resource, and
	// LateHosts does that to all of hosts. Either is unknown at the first plan.
	LateAddress string
	LateHosts   bool
	// Extra is more HCL.
	Extra string
}

type providerBlock struct {
	SSH            sshBlock `json:"ssh"`
	ConnectTimeout string   `json:"connect_timeout"`
	Progress       string   `json:"progress"`
	ReceiptPath    string   `json:"receipt_path,omitempty"`
	DriftDetection string   `json:"drift_detection,omitempty"`
}

type sshBlock struct {
	User           string `json:"user,omitempty"`
	KeyPath        string `json:"key_path,omitempty"`
	Transport      string `json:"transport,omitempty"`
	KnownHostsFile string `json:"known_hosts_file,omitempty"`
	HostKeyPolicy  string `json:"host_key_policy,omitempty"`
	PrivateKey     string `json:"private_key,omitempty"`
	Passphrase     string `json:"passphrase,omitempty"`
	Password       string `json:"password,omitempty"`
	ConfigFile     string `json:"config_file,omitempty"`
	SudoPassword   string `json:"sudo_password,omitempty"`
	Bastion        *login `json:"bastion,omitempty"`
}

type clusterBlock struct {
	Name                string                   `json:"name"`
	Package             string                   `json:"package,omitempty"`
	Hosts               map[string]*hostBlock    `json:"hosts"`
	LoadBalancer        string                   `json:"load_balancer,omitempty"`
	TLSSAN              []string                 `json:"tls_san,omitempty"`
	EngineConfig        string                   `json:"engine_config,omitempty"`
	Manifests           map[string]string        `json:"manifests,omitempty"`
	ManifestsWO         map[string]string        `json:"manifests_wo,omitempty"`
	Profiles            map[string]nodeBlock     `json:"profiles,omitempty"`
	Values              string                   `json:"values,omitempty"`
	ValuesWO            string                   `json:"values_wo,omitempty"`
	EngineConfigWO      string                   `json:"engine_config_wo,omitempty"`
	PublicKey           string                   `json:"package_public_key,omitempty"`
	Registries          map[string]registryBlock `json:"registries,omitempty"`
	ModifyHosts         bool                     `json:"modify_hosts,omitempty"`
	ModifyFirewall      bool                     `json:"modify_firewall,omitempty"`
	TrustedSources      []string                 `json:"trusted_sources,omitempty"`
	WaitForNodeReady    *bool                    `json:"wait_for_node_ready,omitempty"`
	Timeout             string                   `json:"timeout,omitempty"`
	AllowUnmanagedNodes bool                     `json:"allow_unmanaged_nodes,omitempty"`
	SecretsVersion      string                   `json:"secrets_version,omitempty"`
	WorkerConcurrency   string                   `json:"worker_concurrency,omitempty"`
	Drain               *drainBlock              `json:"drain,omitempty"`
	Backup              *backupBlock             `json:"backup,omitempty"`
	Restore             *restoreBlock            `json:"restore,omitempty"`
	VirtualIP           string                   `json:"virtual_ip,omitempty"`
	Maintenance         *maintenanceBlock        `json:"maintenance,omitempty"`
	OnDestroy           string                   `json:"on_destroy,omitempty"`
	ExportKubeconfig    bool                     `json:"export_kubeconfig,omitempty"`
}

type backupBlock struct {
	To         string   `json:"to"`
	Recipients []string `json:"recipients"`
	Keep       int      `json:"keep,omitempty"`
}

type restoreBlock struct {
	From     string `json:"from,omitempty"`
	FromHost string `json:"from_host,omitempty"`
}

type maintenanceBlock struct {
	ID      string `json:"id"`
	Command string `json:"command,omitempty"`
	Reboot  string `json:"reboot,omitempty"`
}

type drainBlock struct {
	Timeout string `json:"timeout"`
}

type registryBlock struct {
	CA       string   `json:"ca,omitempty"`
	Mirrors  []string `json:"mirrors,omitempty"`
	Username string   `json:"username,omitempty"`
	Password string   `json:"password_wo,omitempty"`
	Token    string   `json:"token_wo,omitempty"`
}

// nodeBlock is what a host and a profile have in common.
type nodeBlock struct {
	Labels       map[string]string `json:"node_labels,omitempty"`
	Taints       []string          `json:"node_taints,omitzero"`
	EngineConfig string            `json:"engine_config,omitempty"`
	Ports        []portBlock       `json:"ports,omitempty"`
	Rules        []ruleBlock       `json:"firewall_rules,omitempty"`
}

type portBlock struct {
	Port     string `json:"port"`
	Protocol string `json:"protocol"`
}

type ruleBlock struct {
	Name        string `json:"name,omitempty"`
	Action      string `json:"action"`
	Direction   string `json:"direction,omitempty"`
	Source      string `json:"source,omitempty"`
	Destination string `json:"destination,omitempty"`
	Port        string `json:"port,omitempty"`
	Protocol    string `json:"protocol,omitempty"`
	Ingress     string `json:"ingress,omitempty"`
	Egress      string `json:"egress,omitempty"`
}

type hostBlock struct {
	Address        string            `json:"address,omitempty"`
	PrivateAddress string            `json:"private_address,omitempty"`
	State          string            `json:"state,omitempty"`
	InstanceID     string            `json:"instance_id,omitempty"`
	HoldVersion    bool              `json:"hold_version,omitempty"`
	Role           string            `json:"role"`
	User           string            `json:"user,omitempty"`
	KeyPath        string            `json:"key_path,omitempty"`
	Transport      string            `json:"transport,omitempty"`
	Bastion        *login            `json:"bastion,omitempty"`
	Hostname       string            `json:"hostname,omitempty"`
	Profile        string            `json:"profile,omitempty"`
	Environment    map[string]string `json:"environment,omitempty"`
	nodeBlock
}

// config describes a cluster of the named hosts.
func (s *site) config(hosts ...string) config {
	c := config{
		Provider: providerBlock{SSH: sshBlock{User: "ops", KeyPath: s.lab.KeyPath}, ConnectTimeout: "2s", Progress: "off"},
		Cluster:  clusterBlock{Name: "test", Package: s.pkg, LoadBalancer: s.lab.LoadBalancer, Timeout: patience("3m"), Hosts: map[string]*hostBlock{}},
	}
	for _, name := range hosts {
		c.Cluster.Hosts[name] = s.host(name)
	}
	return c
}

func (s *site) host(name string) *hostBlock {
	return &hostBlock{Address: s.lab.Hosts[name].Address, Role: string(s.lab.Hosts[name].Role)}
}

// with returns an edited copy that shares nothing with c.
func (c config) with(t *testing.T, edit func(*config)) (edited config) {
	t.Helper()
	must(t, json.Unmarshal([]byte(toJSON(t, c)), &edited))
	edit(&edited)
	return edited
}

func (c config) hcl(t *testing.T) string {
	t.Helper()
	var text strings.Builder
	late := func(name, input string) string {
		fmt.Fprintf(&text, "resource \"terraform_data\" %q {\n  input = %s\n}\n\n", name, input)
		return "${terraform_data." + name + ".output}"
	}
	fmt.Fprintf(&text, "terraform {\n  required_providers {\n    cargoship = { source = %q }\n  }\n}\n\n", providerSource)
	if strings.Contains(toJSON(t, c), "var.secret") {
		text.WriteString("variable \"secret\" {\n  type      = string\n  ephemeral = true\n}\n\n")
	}
	c = c.with(t, func(c *config) {
		if h := c.Cluster.Hosts[c.LateAddress]; h != nil {
			h.Address = late(c.LateAddress, toJSON(t, h.Address))
		}
	})
	cluster := attributesOf(t, c.Cluster)
	if c.LateHosts {
		cluster["hosts"] = json.RawMessage(toJSON(t, late("hosts", string(cluster["hosts"]))))
	}
	fmt.Fprintf(&text, "provider \"cargoship\" {\n%s}\n\n", attributesOf(t, c.Provider))
	fmt.Fprintf(&text, "resource \"cargoship_cluster\" \"test\" {\n%s}\n\n%s", cluster, c.Extra)
	return text.String()
}

// attributes is the body of a block. A JSON value is an HCL expression too.
type attributes map[string]json.RawMessage

func attributesOf[T providerBlock | clusterBlock](t *testing.T, block T) (a attributes) {
	t.Helper()
	must(t, json.Unmarshal([]byte(toJSON(t, block)), &a))
	return a
}

func (a attributes) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(a)) {
		fmt.Fprintf(&text, "  %s = %s\n", name, a[name])
	}
	return text.String()
}

func toJSON[T any](t *testing.T, value T) string {
	t.Helper()
	data, err := json.Marshal(value)
	must(t, err)
	return string(data)
}
