package engine

import (
	"context"
	"io"
	"regexp"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/report/outline"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/yamldoc"
)

// talker is a host that answers any probe with one text, in which a line that
// begins with @ is a heading.
type talker struct {
	remote.Conn
	text string
}

var probeMark = regexp.MustCompile(`(?m)^mark=(\w+)$`)

func (talker) HostKey() string { return "" }

func (talker) BastionKey() remote.BastionKey { return "" }

func (c talker) Run(_ context.Context, cmd remote.Command) error {
	_, err := io.WriteString(cmd.Stdout, strings.ReplaceAll(c.text, "\n@", "\n"+probeMark.FindStringSubmatch(cmd.Script)[1]+" "))
	return err
}

const plausibleHost = `
@machine
hostname=c1
time=1
arch=x86_64
systemd=yes
@addresses
2: eth0 inet 127.0.1.1/24
@disks
/dev/a 9 1 99999999 1% /
@engine
distro=DISTRO
binary=/bin/engine
joined=yes
controller=yes
datastore=etcd
unitFiles=/u/e.service
@version
v1.33.4
@services
Id=e.service
ActiveState=active
@api
ok
@ca
ca
@stat
1:2:3:4 644 /u/e.service
1:2:3:4 600 /etc/rancher/k3s/config.yaml
1:2:3:4 600 /etc/rancher/k3s/registries.yaml
1:2:3:4 600 /var/lib/kubelet/config.yaml
@content /u/e.service
[Service]
Environment="A=--debug"
ExecStart=/bin/engine server $A --kubelet-arg a=1
@content /etc/rancher/k3s/config.yaml
{tls-san: [a], "disable+": b}
@content /etc/rancher/k3s/registries.yaml
{mirrors: {a: {}}, configs: {b: {auth: {}}}}
@content /var/lib/kubelet/config.yaml
{maxPods: 1}
@stored
{kind: ClusterConfiguration, controlPlaneEndpoint: "localhost:6443", apiServer: {extraArgs: [{name: v, value: "1"}], certSANs: [a]}, etcd: {local: {}}}
@record
{"format": 1, "state": "joined", "adopted": true, "clusterUID": "uid", "nodeName": "c1", "role": "controller", "prepared": [{"task": "firewall"}]}
@task kernel
swap /a
drifted a.b
@task firewall
@task selinux
@task fapolicyd
installed
@namespace
{"metadata": {"uid": "uid"}}
@nodes
{"items": [{"metadata": {"name": "c1"}, "status": {"addresses": [{"type": "InternalIP", "address": "127.0.1.1"}]}}]}
@members
{"members": [{"ID": "1", "name": "c1", "peerURLs": ["https://127.0.1.1:2380"]}]}
@end
`

// planFor plans a cluster whose one controller says text. It returns no plan if that is not a probe's output.
func planFor(t *testing.T, name, text string) (plan.Plan, error) {
	host, err := prober().Host(t.Context(), talker{text: text})
	if err != nil {
		return plan.Plan{}, err
	}
	view, _ := prober().Cluster(t.Context(), talker{text: text})
	def := bundle.Definition{Metadata: bundle.Metadata{Name: "test", Architecture: "amd64"}}
	def.Spec.Type, def.Spec.Version = name, "1.33.4"
	def.Spec.Config.OS.Files = []bundle.FileSpec{{Target: "/bin/engine", Selector: bundle.Selector{Package: bundle.MethodBinary}}}
	def.Spec.Config.OS.SELinux.Booleans = map[string]bundle.Flag{"a": true}
	pkg, err := bundle.New(def, bundle.NewEntry("os/0/engine", nil))
	if err != nil {
		t.Fatal(err)
	}
	c1 := cluster.Host{Key: "c1", Role: cluster.Controller, Target: remote.Target{Endpoint: remote.Endpoint{Address: "127.0.1.1"}}}
	spec := &cluster.Spec{Name: "test", LoadBalancer: "localhost", TLSSAN: []string{"b"}, Hosts: []cluster.Host{c1}, ModifyHosts: true, ModifyFirewall: true}
	if name == "k3s" {
		spec.Registries, spec.EngineConfig = []cluster.Registry{{Name: "a", Mirrors: []string{"b"}}}, yamldoc.Map{"kubelet-arg": "a=2"}
	}
	if d := distroNamed(host.Engine.Distro); d != nil {
		d.Describe(host)
	}
	memory := cluster.Memory{UID: "uid", CA: "ca", Distro: name, Hosts: []cluster.Remembered{{Key: "c1", NodeName: "c1", Role: cluster.Controller}}}
	in, err := Request{Spec: spec, Package: pkg, Memory: memory}.input()
	if err != nil {
		t.Fatal(err)
	}
	in.Seen = survey.Snapshot{survey.KeyOf(c1.Target): {Host: host, Cluster: view}}
	p := plan.Apply(in)
	return p, p.Problems.Err()
}

func TestTheFuzzersSeedsReachAPlan(t *testing.T) {
	for _, name := range []string{"k3s", "upstream"} {
		if p, err := planFor(t, name, strings.Replace(plausibleHost, "DISTRO", name, 1)); err != nil || len(p.Steps()) == 0 {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// Whatever a host says is an error or a plan, and never a crash.
func FuzzProbeOutput(f *testing.F) {
	for _, name := range []string{"k3s", "upstream"} {
		f.Add(name == "k3s", strings.Replace(plausibleHost, "DISTRO", name, 1))
	}
	f.Add(true, "\x00\xff\n@end\n")
	f.Fuzz(func(t *testing.T, isK3s bool, text string) {
		p, err := planFor(t, map[bool]string{true: "k3s", false: "upstream"}[isK3s], text)
		if err == nil && strings.Contains(outline.Text(p), "%!") && !strings.Contains(text, "%") || err != nil && err.Error() == "" {
			t.Errorf("badly worded: %v", err)
		}
	})
}
