package rancher

import (
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/yamldoc"
)

func parse(t *testing.T, text string) yamldoc.Map {
	t.Helper()
	m, err := yamldoc.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func node(t *testing.T, role cluster.Role, engineConfig string) distro.Node {
	host := cluster.Host{Key: "n1", Role: role}
	return distro.Node{
		Spec: &cluster.Spec{LoadBalancer: "api.test", EngineConfig: parse(t, engineConfig), Hosts: []cluster.Host{host}},
		Host: host, Name: "n1", Address: "10.0.0.1", Package: &bundle.Package{}, Facts: &survey.Host{},
	}
}

func TestConfigFollowsRoleAndEvidence(t *testing.T) {
	const server = "node-name: n1, node-ip: [10.0.0.1], tls-san: [api.test], token-file: ETC/token, agent-token-file: ETC/agent-token"
	joinedWith := func(config string) func(*distro.Node) {
		return func(n *distro.Node) {
			n.JoinAddress, n.Facts.Engine.Joined = "10.0.0.9", true
			n.Facts.Files = map[string]survey.File{K3s().etc("config.yaml"): {Content: []byte(config)}}
		}
	}
	for _, tc := range []struct {
		name     string
		d        Distro
		role     cluster.Role
		declared string
		change   func(*distro.Node)
		want     string
	}{
		{"first k3s server starts etcd", K3s(), cluster.Controller, "", nil, server + ", cluster-init: true"},
		{"first RKE2 server needs no key", RKE2(), cluster.Controller, "", nil, server},
		{"later server joins a live one", RKE2(), cluster.Controller, "", func(n *distro.Node) { n.JoinAddress = "10.0.0.9" },
			server + ", server: 'https://10.0.0.9:9345'"},
		{"joined server keeps how it joined", K3s(), cluster.Controller, "", joinedWith("cluster-init: true"), server + ", cluster-init: true"},
		{"joined server without a file never initialises", K3s(), cluster.Controller, "", joinedWith(""), server + ", server: 'https://10.0.0.9:6443'"},
		{"bare octal mode stays a mode", RKE2(), cluster.Controller, "write-kubeconfig-mode: 0644", nil, server + `, write-kubeconfig-mode: "0644"`},
		{"agent gets no server key, unknown key or server token", K3s(), cluster.Worker, "{disable: [traefik], typo: 1, token: s, selinux: true}", nil,
			"node-name: n1, node-ip: [10.0.0.1], selinux: true, server: 'https://api.test:6443', token-file: ETC/agent-token"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			n := node(t, tc.role, tc.declared)
			if tc.change != nil {
				tc.change(&n)
			}
			have, _ := yamldoc.Parse(n.Facts.Files[tc.d.etc("config.yaml")].Content)
			got, err := yamldoc.Marshal(tc.d.config(n, have))
			if want := "{" + strings.ReplaceAll(tc.want, "ETC", tc.d.etc("")) + "}"; err != nil || !yamldoc.Equal(got, []byte(want)) {
				t.Errorf("got %s(%v), want %s", got, err, want)
			}
		})
	}
}

func TestCheckNamesTheKey(t *testing.T) {
	for declared, want := range map[string]string{
		"agent-token: x":                           "agent-token is a secret",
		"server: https://x":                        "server cannot be set",
		"with-node-id: true":                       "with-node-id is not supported",
		"kubelet-arg: {max-pods: 1}":               "not a mapping",
		"node-label: [node-role.kubernetes.io/a=]": "Set it in node_labels",
		"data-dir: /":                              "absolute path below /",
		"disabel: [traefik]":                       `the nearest is "disable"`,
	} {
		if got := K3s().Check(node(t, cluster.Controller, declared)); len(got) != 1 || !strings.Contains(got.Error(), want) {
			t.Errorf("%s: got %q, want %q", declared, got.Error(), want)
		}
	}
}

func TestOnlyOurNamesArePrunable(t *testing.T) {
	for name, want := range map[string]bool{"coredns-config.yaml": true, "cargoship-app-chart.yaml": true, "traefik.yaml": false, "config.yaml": false} {
		if got := K3s().Prunable("/manifests/" + name); got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestMalformedGlobMatchesNothing(t *testing.T) {
	for _, glob := range []string{"[", "*[", `*\`, "[a-*"} {
		for _, name := range []string{glob, "a-config.yaml", ""} {
			if matches(glob, name) {
				t.Errorf("%q matches %q", glob, name)
			}
		}
	}
}

func TestCustomDataDirectoryMovesImagesAndIsNotWipedWhole(t *testing.T) {
	n := node(t, cluster.Worker, "data-dir: /data")
	if got := K3s().Relocate(n, "/var/lib/rancher/k3s/agent/images/a.tar"); got != "/data/agent/images/a.tar" {
		t.Errorf("the image goes to %s", got)
	}
	for _, dir := range K3s().Directories(n).Own {
		if dir == "/data" {
			t.Error("/data would be wiped, whatever else it holds")
		}
	}
}

func TestKeysAreJudgedByNameAndType(t *testing.T) {
	for _, c := range []struct {
		declared string
		minor    int
		want     string
	}{
		{"etcd-snapshot-retention: many", 33, "refused: etcd-snapshot-retention must be a whole number"},
		{"etcd-s3-timeout: 30", 33, "refused: etcd-s3-timeout must be a duration"},
		{"debug: maybe", 33, "refused: debug must be true or false"},
		{"kubelet_args: [a=b]", 99, `refused: "kubelet_args" is not a known key`},
		{"etcd-snapshot-retnetion: 3", 33, `refused: "etcd-snapshot-retnetion"`},
		{"etcd-snapshot-retnetion: 3", 99, `warned: "etcd-snapshot-retnetion"`},
		{"warp-drive: true", 33, `warned: "warp-drive"`},
		{`{etcd-snapshot-compress: yes, etcd-snapshot-retention: "3", debug: "true"}`, 33, ""},
	} {
		n, got := node(t, cluster.Controller, c.declared), ""
		n.Version.Minor = c.minor
		for _, p := range K3s().Check(n) {
			got += map[bool]string{false: "refused: ", true: "warned: "}[p.Warning] + p.Detail
		}
		if !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q, want %q", c.declared, got, c.want)
		}
	}
}

func TestYesAndNoAreFlagsAndOtherSpellingsStay(t *testing.T) {
	got := K3s().config(node(t, cluster.Controller, `{etcd-snapshot-compress: yes, selinux: Off, debug: "true", etcd-s3-region: no, v: "2"}`), nil)
	for key, want := range (yamldoc.Map{"etcd-snapshot-compress": true, "selinux": false, "debug": "true", "etcd-s3-region": "no", "v": "2"}) {
		if got[key] != want {
			t.Errorf("%s is %#v, want %#v", key, got[key], want)
		}
	}
}

func TestLeftoversThatWouldDecideANewNodeAreRefused(t *testing.T) {
	for dropIn, refused := range map[string]bool{
		"node-name: oldname": true, "server: https://old.test:6443": true, "token: old": true, "data-dir: /old": true, "with-node-id: true": true,
		"node-name: n1": false, "node-label: [a=b]": false,
	} {
		n := node(t, cluster.Worker, "{}")
		n.Facts.Files = map[string]survey.File{"/etc/rancher/k3s/config.yaml.d/old.yaml": {Content: []byte(dropIn)}}
		if err := K3s().Check(n).Err(); (err != nil) != refused {
			t.Errorf("%s: %v", dropIn, err)
		}
	}
}
