package rancher

import (
	"fmt"
	"os/exec"
	"path"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/yamldoc"
)

const unitFile = "/etc/systemd/system/engine.service"

// adopted is a server that was set up with this command line and these files.
func adopted(t *testing.T, declared, flags string, files map[string]string) distro.Node {
	n := node(t, cluster.Controller, declared)
	n.Facts.Engine = survey.Engine{Joined: true, Controller: true, Datastore: survey.Etcd, UnitFiles: []string{unitFile}}
	n.Facts.Files = map[string]survey.File{
		unitFile: {Content: []byte("[Service]\nEnvironmentFile=/env\nExecStart=/engine server --tls-san api.test " + flags + "\n")},
	}
	for name, content := range files {
		n.Facts.Files[name] = survey.File{Content: []byte(content)}
	}
	return n
}

func rendered(t *testing.T, d Distro, n distro.Node) map[string]string {
	t.Helper()
	files, err := d.Render(n)
	if err != nil {
		t.Fatal(err)
	}
	out := map[string]string{}
	for _, f := range files {
		out[path.Base(f.Path)] = string(f.Content)
	}
	return out
}

func TestAdoptedHostGetsOnlyWhatIsNotInEffect(t *testing.T) {
	main, dropIn := K3s().etc("config.yaml"), K3s().etc("config.yaml.d/50.yaml")
	for name, tc := range map[string]struct {
		declared, flags string
		files           map[string]string
		want, command   string
	}{
		"a flag":                {declared: "{disable: [traefik], debug: true, selinux: false}", flags: "--disable=servicelb,traefik --debug"},
		"a variable":            {declared: "write-kubeconfig-mode: 0644", files: map[string]string{"/env": "K3S_KUBECONFIG_MODE='644'"}},
		"an appending drop-in":  {declared: "kubelet-arg: [b=2]", files: map[string]string{main: "kubelet-arg: [a=1]", dropIn: "kubelet-arg+: --b=2"}},
		"a list keeps the rest": {declared: "kubelet-arg: [b=3]", files: map[string]string{main: "kubelet-arg: [a=1, b=2]"}, want: "kubelet-arg: [a=1, b=3]"},
		"a flag that wins moves": {declared: "kubelet-arg: [b=3]", flags: "--kubelet-arg a=1 --token 's t' --kubelet-arg=b=2", want: "kubelet-arg: [a=1, b=3]",
			command: `--tls-san api.test --token "s t"`},
		"a key of ours stays": {declared: "debug: true",
			files: map[string]string{main: "debug: true", K3s().etc("config.yaml.d/" + lastWord): "debug: true"}, want: "debug: true"},
	} {
		got := rendered(t, K3s(), adopted(t, tc.declared, tc.flags, tc.files))
		_, command, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(got["zz-cargoship.conf"], "\\\n  ", "")), "/engine server ")
		if !yamldoc.Equal([]byte(got[lastWord]), []byte(tc.want)) || command != tc.command || got["config.yaml"] != "" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestWhatCannotBeOverriddenIsRefused(t *testing.T) {
	for _, tc := range []struct{ declared, packaged, flags, want string }{
		{declared: "debug: false", flags: "$MORE", want: "debug would have no effect"},
		{declared: "tls-san: [b.test]", flags: "--tls-san $NAME", want: "tls-san would have no effect"},
		{packaged: "secrets-encryption: false", flags: "--secrets-encryption", want: "The package sets secrets-encryption"},
	} {
		n := adopted(t, tc.declared, tc.flags, map[string]string{"/env": "MORE=--debug\nNAME=a.test"})
		n.Package.Engine.Config = parse(t, tc.packaged)
		if refusals := problem.Of(K3s().Check(n).Err(), nil); !strings.Contains(refusals.Error(), tc.want) {
			t.Errorf("got %q, want %q", refusals.Error(), tc.want)
		}
	}
}

func TestWorkerKeepsItsWayToTheServers(t *testing.T) {
	for server, want := range map[string]string{"https://api.test:8443": "", "https://127.0.0.1:6443": "",
		"https://old.test:6443": "server: https://api.test:6443"} {
		n := adopted(t, "", "", map[string]string{"/env": "K3S_URL=" + server})
		n.Host.Role = cluster.Worker
		if got := rendered(t, K3s(), n)[lastWord]; !yamldoc.Equal([]byte(got), []byte(want)) {
			t.Errorf("%s: got %q", server, got)
		}
	}
}

func TestWorkerIsNotJudgedByTheServersSettings(t *testing.T) {
	for packaged, refused := range map[string]bool{
		"service-cidr: 10.77.0.0/16": false, "secrets-encryption: true": false, "audit-policy-file: /audit.yaml": false,
		"kube-apiserver-arg: [audit-policy-file=/audit.yaml]": false, "profile: cis": true,
	} {
		n := adopted(t, "", "", nil)
		n.Host.Role, n.Package.Engine.Config = cluster.Worker, parse(t, packaged)
		if problems := RKE2().Check(n).Error(); strings.Contains(problems, "The package sets") != refused {
			t.Errorf("%s: got %q", packaged, problems)
		}
	}
}

func TestProbeFindsThePathsThatTheEngineUses(t *testing.T) {
	for _, tc := range []struct{ variables, command, want string }{
		{"", "/k3s server '--data-dir' '/d' -c=/c", "/c /d"},
		{"K3S_TOKEN= K3S_DATA_DIR='/d'", "/k3s server", "ETC /d"},
		{`MORE="--debug --data-dir=/d"`, "/k3s server $MORE", "ETC /d"},
		{`DIR="/d"`, "/k3s server -d ${DIR}/k3s", "ETC /d/k3s"},
		{"", "/k3s server --kubelet-arg=--config=/k --etcd-arg --data-dir=/e", "ETC /var/lib/rancher/k3s"},
		{"", "/bin/sh -c '/site/first.sh && exec k3s server'", "ETC /var/lib/rancher/k3s"},
	} {
		script := detection + `
rancher_unit() { :; }
read_unit() { unit_variables=" $variables" unit_command=$command; }
product=k3s etc=$1 variables=$2 command=$3
rancher_launch
printf %s "$config_file $data_dir"`
		etc := t.TempDir()
		got, err := exec.CommandContext(t.Context(), "sh", "-c", script, "sh", etc, tc.variables, tc.command).Output()
		if want := strings.Replace(tc.want, "ETC", etc+"/config.yaml", 1); err != nil || string(got) != want {
			t.Errorf("%s: got %q (%v), want %q", tc.command, got, err, want)
		}
	}
}

func TestPolicyIsSwitchedOnOnlyWhenAskedFor(t *testing.T) {
	const key = "audit-policy-file: /etc/rancher/rke2/audit.yaml"
	for name, tc := range map[string]struct {
		declared, packaged, original, problem string
		written                               bool
	}{
		"carried":        {problem: "not switched on"},
		"set by package": {packaged: key, problem: "repeat it in engine_config", written: true},
		"asked for":      {declared: key, written: true},
		"already on":     {packaged: key, original: key, written: true},
	} {
		n := adopted(t, tc.declared, "", map[string]string{RKE2().etc("config.yaml"): tc.original})
		n.Package.Engine.Config, n.Package.Engine.Audit = parse(t, tc.packaged), parse(t, "rules: []")
		problems := RKE2().Check(n).Error()
		if (rendered(t, RKE2(), n)["audit.yaml"] != "") != tc.written || (problems == "") != (tc.problem == "") || !strings.Contains(problems, tc.problem) {
			t.Errorf("%s: %q, with %q", name, problems, rendered(t, RKE2(), n))
		}
	}
}

func TestNewControllerAgreesWithAnAdoptedCluster(t *testing.T) {
	n := node(t, cluster.Controller, "disable: [traefik]")
	n.Leader = adopted(t, "", "--service-cidr 10.77.0.0/16 --disable servicelb --node-label a=b --advertise-address 10.0.0.9 --token t", nil).Facts
	got := parse(t, rendered(t, K3s(), n)["config.yaml"])
	if got["service-cidr"] != "10.77.0.0/16" || fmt.Sprint(got["disable"]) != "[servicelb traefik]" || got["node-label"] != nil ||
		got["advertise-address"] != nil || got["token"] != nil {
		t.Errorf("got %v", got)
	}
}

func TestOriginalRegistriesAndCredentialsStay(t *testing.T) {
	n := adopted(t, "", "", map[string]string{
		K3s().etc(registriesFile): "{mirrors: {a.test: {endpoint: [x]}, b.test: {endpoint: [x]}}, configs: {m.test: {auth: {password: p}}}}",
	})
	n.Spec.Registries = []cluster.Registry{{Name: "b.test", Mirrors: []string{"m.test"}}}
	const want = "{mirrors: {a.test: {endpoint: [x]}, b.test: {endpoint: ['https://m.test']}}, configs: {m.test: {auth: {password: p}}}}"
	if got := rendered(t, K3s(), n)[registriesFile]; !yamldoc.Equal([]byte(got), []byte(want)) {
		t.Errorf("got %s", got)
	}
}
