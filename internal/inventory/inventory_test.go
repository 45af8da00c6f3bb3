package inventory

import (
	"encoding/binary"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/yamldoc"
)

const controller = "{role: controller, ssh: {address: 192.0.2.1}}"

// file is an inventory with one controller, and then the given hosts. The
// arguments are the insides of flow mappings.
func file(config string, hosts ...string) string {
	text := "kind: Cluster\nmetadata: {name: lab}\nspec:\n  config: {" + config + "}\n  hosts:\n  - " + controller + "\n"
	for _, h := range hosts {
		text += "  - {" + h + "}\n"
	}
	return text
}

// worker is an inventory whose second host has the given keys.
func worker(keys string) string { return file("", "role: worker, ssh: {address: 192.0.2.2}, "+keys) }

func parse(t *testing.T, text string) *Inventory {
	t.Helper()
	inv, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return inv
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

// warned lists the paths that the warnings start with.
func warned(inv *Inventory) []string {
	var paths []string
	for _, warning := range inv.Warnings {
		path, _, _ := strings.Cut(warning, " is not imported: ")
		paths = append(paths, path)
	}
	return paths
}

func full(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("testdata/full.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func TestEveryFieldIsRead(t *testing.T) {
	site := map[string]string{"site": "north"}
	equal(t, parse(t, full(t)), &Inventory{
		Name: "edge", LoadBalancer: "api.edge.example", TLSSAN: []string{"192.0.2.5", "*.edge.example"},
		Values: yamldoc.Map{"ingress": yamldoc.Map{"enabled": true, "replicas": 2}},
		Registries: []cluster.Registry{{
			Name: "docker.io", Mirrors: []string{"https://mirror.example:5000"}, Rewrite: map[string]string{"^library/(.*)": "hub/$1"},
			Access: cluster.RegistryAccess{CertFile: "/etc/pki/client.crt", KeyFile: "/etc/pki/client.key", InsecureSkipVerify: true},
		}},
		Profiles: map[string]Profile{
			"base":    {Labels: site, Concurrency: "25%"},
			"storage": {Labels: site, Concurrency: "25%", Taints: []cluster.Taint{{Key: "disk", Value: "ssd", Effect: "NoSchedule"}}},
		},
		Hosts: []Host{
			{Role: cluster.Controller, Hostname: "c1", PrivateAddress: "198.51.100.11", Target: remote.Target{
				Endpoint: remote.Endpoint{Address: "192.0.2.11", User: "ops", Port: 2222, KeyPath: "~/.ssh/edge"},
				Bastion:  remote.Endpoint{Address: "jump.example", User: "gate"},
			}},
			{
				Role: cluster.Worker, Profile: "storage", PrivateInterface: "eth1",
				Target: remote.Target{Endpoint: remote.Endpoint{Address: "w1"}, Transport: remote.OpenSSH},
			},
			{
				Role: cluster.Worker, Labels: map[string]string{"release": "1.10"}, Taints: []cluster.Taint{{Key: "spare", Effect: "NoExecute"}},
				Target: remote.Target{Endpoint: remote.Endpoint{Address: "127.0.0.1"}, Transport: remote.Local},
			},
		},
	})
}

func inUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestSpellingsGiveTheSameResult(t *testing.T) {
	clean := full(t)
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"CRLF":              with("\n", "\r\n"),
		"BOM":               "\ufeff" + clean,
		"UTF-16LE":          inUTF16(with("\n", "\r\n"), binary.LittleEndian),
		"UTF-16BE":          inUTF16(clean, binary.BigEndian),
		"document markers":  "# edge\n---\n" + clean + "---\n",
		"quoted port":       with("2222", `"2222"`),
		"port 0":            with("address: w1", "address: w1\n        port: 0"),
		"older identity":    with("colonel-byte.dev", "zarf.dev", "kind: Cluster", "kind: ZarfCluster"),
		"no identity":       with("apiVersion: "+currentAPI+"\nkind: Cluster\n", ""),
		"older localhost":   with("localhost: true", "localhost: {enabled: true}"),
		"older labels":      with("      engine:\n        labels:\n          release: 1.10\n        taints:", "      labels: {release: 1.10}\n      taints:"),
		"older profile":     with("profile: storage", "profile: {name: storage}", "inherit: base", "inherit: base\n        name: storage"),
		"profiles in list":  with("      base:\n", "      - name: base\n", "      storage:\n", "      - name: storage\n"),
		"empty values":      with("hostname: c1", "hostname: c1\n      files: []\n      host: {ports: [], policy: {}}\n      winRM:\n      localhost: false\n      other: ''"),
		"extension keys":    with("hostname: c1", "hostname: c1\n      x-rack: 4") + "x-note: [a]\n",
		"anchors and merge": "x-a: &login {user: ops, port: 22}\nx-b: &role worker\n" + with("user: ops", "<<: *login", "role: worker", "role: *role"),
	} {
		t.Run(name, func(t *testing.T) {
			if text == clean {
				t.Fatal("the case changes nothing")
			}
			equal(t, parse(t, text), parse(t, clean))
		})
	}
}

func TestRoles(t *testing.T) {
	for _, role := range []string{"single", "controller+worker"} {
		inv := parse(t, strings.Replace(file(""), "controller", role, 1))
		equal(t, inv.Hosts[0].Role, cluster.ControllerWorker)
	}
}

func TestHostKeyIsKept(t *testing.T) {
	pin := "SHA256:" + strings.Repeat("A", 43)
	inv := parse(t, file("", "role: worker, ssh: {address: w1, hostKey: '"+pin+"'}"))
	equal(t, inv.Hosts[1].Target.HostKey, pin)
}

func TestWinRMHostIsLeftOut(t *testing.T) {
	for _, key := range []string{"winRM", "winRm"} {
		inv := parse(t, file("", "role: worker, "+key+": {address: 192.0.2.9}"))
		equal(t, len(inv.Hosts), 1)
		equal(t, warned(inv), []string{"spec.hosts[1]"})
	}
}

var refusals = map[string]struct{ text, want string }{
	"empty":            {"# nothing\n", "an empty file"},
	"package":          {"kind: ZarfDistro\nspec: {type: k3s}", "distro.yaml"},
	"manifest":         {"apiVersion: v1\nkind: Pod\n---\nkind: Service", `manifest of kind "Pod"`},
	"another Cluster":  {"apiVersion: k0sctl.k0sproject.io/v1beta1\n" + file(""), "k0sctl.k0sproject.io"},
	"another kind":     {"kind: Config", `kind "Config"`},
	"another mapping":  {"all: {hosts: {a: }}", "neither a kind nor hosts"},
	"list":             {"- a", "a list"},
	"prose":            {"hello there", "a single value"},
	"binary":           {"\x28\xb5\x2f\xfd\x00", "binary data"},
	"Latin-1":          {"name: caf\xe9", "save the file as UTF-8"},
	"tabs":             {"spec:\n\thosts: []", "line 2"},
	"duplicate key":    {file("") + "kind: Cluster", "line 7: this key is already defined"},
	"alias in itself":  {"a: &a [*a]", "alias"},
	"bad merge":        {"a: {<<: 1}", "merge"},
	"two documents":    {file("") + "---\n" + file(""), "has 2"},
	"no hosts":         {"kind: Cluster\nmetadata: {name: a}", "spec.hosts (line 1): there are no hosts"},
	"hosts in mapping": {"kind: Cluster\nspec: {hosts: {a: b}}", "expected a list"},
	"no controller":    {strings.Replace(file(""), "controller", "worker", 1), "no controller"},
	"no name":          {strings.Replace(file(""), "name: lab", "", 1), "metadata.name (line 2): it is missing"},
	"bad name":         {strings.Replace(file(""), "lab", "My_Lab", 1), "not a valid name"},
	"no balancer":      {file("loadBalancer: lb", "role: controller, localhost: true"), "spec.config.loadbalancer"},
	"balancer port":    {file("loadbalancer: 'lb:6443'"), "without a scheme, port"},
	"bad role":         {file("", "role: master, localhost: true"), "spec.hosts[1].role (line 7)"},
	"no connection":    {file("", "role: worker"), "no connection"},
	"two connections":  {worker("localhost: true"), "more than one"},
	"no address":       {file("", "role: worker, ssh: {user: a}"), "ssh.address (line 7): it is missing"},
	"port in address":  {file("", "role: worker, ssh: {address: 'a:22'}"), "the port goes in port"},
	"bad port":         {file("", "role: worker, ssh: {address: a, port: 70000}"), "ssh.port"},
	"bad user":         {file("", "role: worker, openSSH: {address: a, user: -o}"), "openSSH.user"},
	"bad host key":     {file("", "role: worker, ssh: {address: a, hostKey: b}"), "ssh.hostKey"},
	"bad bastion":      {file("", "role: worker, ssh: {address: a, bastion: b}"), "ssh.bastion"},
	"bad hostname":     {worker("hostname: a_b"), "hostname"},
	"bad private":      {worker("privateAddress: a"), "privateAddress"},
	"same machine":     {file("", "role: worker, ssh: {address: 192.0.2.1, port: 22}"), "same address and port as spec.hosts[0]"},
	"same hostname":    {file("", "role: worker, hostname: a, localhost: true", "role: worker, hostname: A, ssh: {address: a}"), "same hostname"},
	"unknown parent":   {file("profiles: {a: {inherit: b}}"), "profiles.a.inherit (line 4): no profile"},
	"cycle":            {file("profiles: {a: {inherit: b}, b: {inherit: a}}"), "cycle"},
	"own parent":       {file("profiles: {a: {inherit: a}}"), "cycle"},
	"same profile":     {file("profiles: [{name: a}, {name: a}]"), "same name"},
	"second fault too": {worker("hostname: a_b, privateAddress: a"), "privateAddress"},
}

func TestErrorsSayWhatIsWrong(t *testing.T) {
	for name, c := range refusals {
		t.Run(name, func(t *testing.T) {
			inv, err := Parse([]byte(c.text))
			if inv != nil || err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "inventory") {
				t.Errorf("got %v, %v; want an error about the inventory with %q", inv, err, c.want)
			}
		})
	}
}

func TestWhatIsLeftOutIsNamed(t *testing.T) {
	const host, config, registry = "spec.hosts[1]", "spec.config", "spec.config.registries[0]"
	registries := func(items string) string { return file("registries: [" + items + "]") }
	for _, c := range []struct {
		text, under string
		paths       []string
	}{
		{file("") + "extra: 1", "", []string{"extra"}},
		{strings.Replace(file(""), "lab", "lab, description: a", 1), "metadata", []string{".description"}},
		{file("trustedSources: [192.0.2.0/24], tlsSAN: [a]"), config, []string{".tlsSAN", ".trustedSources"}},
		{file("tlsSan: [a, 'b c'], values: [1]"), config, []string{".tlsSan[1]", ".values"}},
		{file("profiles: {a: {concurrency: 0%, engineConfig: {a: b}, host: {ports: [{port: 1}]}}}"), config + ".profiles.a", []string{".concurrency", ".engineConfig", ".host.ports"}},
		{worker("files: [{name: a}], environment: {A: b}, ports: [1]"), host, []string{".environment", ".files", ".ports"}},
		{worker("host: {firewall: {rules: [{action: deny}]}}, engine: {other: false}"), host, []string{".engine.other", ".host.firewall"}},
		{worker("labels: {a: b}, engine: {labels: {c: }}"), host, []string{".labels"}},
		{worker("labels: {'a b': c, a.example/d: 'e f'}, taints: [a, 'b:NoExecute', 'b=c:NoExecute']"), host, []string{`.labels["a b"]`, `.labels["a.example/d"]`, ".taints[0]", ".taints[2]"}},
		{file("", "role: worker, ssh: {address: a, options: {A: b}, bastion: {address: b, bastion: {address: c}}}"), host, []string{".ssh.options", ".ssh.bastion.bastion"}},
		{registries("{name: a, tls: {ca: b, caFile: /c, certFile: /d}}"), registry, []string{".tls.ca", ".tls.certFile", ".tls.caFile"}},
		{registries("{name: a, proxy: {url: b, rewrite: {'(': c, d: '', ^token/: e}}}"), registry, []string{`.proxy.rewrite["("]`, ".proxy.rewrite.d"}},
		{registries("{name: a, proxy: {url: 'ftp://b'}}"), registry, []string{".proxy.url", ""}},
		{registries("{name: a/b}"), registry, []string{".name", ""}},
		{registries("{name: '*', tls: {insecureSkipVerify: true}}"), registry, []string{""}},
		{registries("{name: a}, {name: a}, {name: b, proxy: {url: a}, tls: {insecureSkipVerify: yes}}"), config, []string{".registries[1]", ".registries[2]"}},
	} {
		want := slices.Clone(c.paths)
		for i := range want {
			want[i] = c.under + want[i]
		}
		t.Run(want[0], func(t *testing.T) {
			inv := parse(t, c.text)
			equal(t, warned(inv), want)
			checkValid(t, inv)
		})
	}
}
