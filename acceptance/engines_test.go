//go:build lab

package acceptance

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

// engine is all that the scenarios know about one kind of cluster.
type engine struct {
	distro string
	// addOns is set for kubeadm with DNS, kube-proxy and traffic between nodes, which most scenarios do without.
	addOns bool
	// controllers are those that a long scenario can afford.
	controllers []string
	// units are all that it installs, and workerUnit the one that makes a worker a node.
	units      []string
	workerUnit string
	// programs are the names of its processes, as ps shows them.
	programs        []string
	adminKubeconfig string
	caFile          string
	// configFile is written by the provider on a controller.
	configFile string
	// registryFile holds the settings for testRegistry.
	registryFile string
	// method is the kind of system package that its scenarios try.
	method installMethod
	// engineConfig is a valid engine_config that differs from the package's.
	engineConfig string
	// secretConfig is an engine_config_wo that works, and rejectedSecretConfig one
	// that stops a controller with a complaint that quotes it. kubeadm takes neither, but has the first from a release.
	secretConfig, rejectedSecretConfig string
	live                               liveEngine
	// busy are the directories that a running engine writes to by itself.
	busy []string
	// gone must not exist after an uninstall.
	gone        []string
	etcdMembers func(t *testing.T, s *site, controller string) []etcdMember
	// joinByHand makes a node of a bare host, with the programs of a joined worker.
	joinByHand func(t *testing.T, s *site, controller, worker, bare string)
}

type etcdMember struct {
	Name      string `json:"name"`
	IsLearner bool   `json:"isLearner"`
}

var engines = []engine{kubeadm, rancher("k3s"), rancher("rke2")}

var kubeadm = engine{
	distro:          "upstream",
	controllers:     []string{"c1"},
	registryFile:    "/etc/containerd/certs.d/" + testRegistry + "/hosts.toml",
	units:           []string{"kubelet", "containerd"},
	workerUnit:      "kubelet",
	programs:        []string{"kubelet", "containerd", "containerd-shim", "etcd", "kube-apiserver", "kube-scheduler", "kube-controller", "pause"},
	adminKubeconfig: "/etc/kubernetes/admin.conf",
	caFile:          "/etc/kubernetes/pki/ca.crt",
	configFile:      "/etc/kubernetes/kubeadm-config.yaml",
	engineConfig:    "apiServer: {extraArgs: [{name: event-ttl, value: 2h}]}",
	secretConfig:    `apiServer: {extraEnvs: [{name: EXTRA, value: "${var.secret}-env"}]}`,
	busy:            []string{"/var/lib/etcd", "/var/lib/kubelet", "/var/lib/containerd", "/var/lib/cni"},
	gone: []string{
		"/etc/kubernetes", "/var/lib/etcd", "/var/lib/kubelet", "/var/lib/containerd", "/var/lib/cni",
		"/run/containerd", "/var/log/pods", "/var/log/containers",
	},
	method:      apt,
	live:        liveKubeadm,
	etcdMembers: kubeadmMembers,
	joinByHand:  kubeadmJoin,
}

func kubeadmMembers(t *testing.T, s *site, controller string) []etcdMember {
	t.Helper()
	const pki = "/etc/kubernetes/pki/etcd/"
	return s.gatewayMembers(t, controller, []string{"kubectl"}, "2379", pki+"ca.crt", pki+"healthcheck-client")
}

// gatewayMembers asks etcd's JSON gateway, with kubectl as the TLS client.
func (s *site) gatewayMembers(t *testing.T, controller string, kubectl []string, port, ca, client string) []etcdMember {
	t.Helper()
	out, err := s.lab.Exec(s.ctx, controller, strings.NewReader("{}"), append(kubectl,
		"--kubeconfig=/dev/null", "--cache-dir=/dev/null", "--server=https://127.0.0.1:"+port, "--certificate-authority="+ca,
		"--client-certificate="+client+".crt", "--client-key="+client+".key", "create", "--raw", "/v3/cluster/member/list", "-f", "-")...)
	must(t, err)
	var list struct{ Members []etcdMember }
	must(t, json.Unmarshal([]byte(out), &list))
	return list.Members
}

// copyFiles copies whichever of the paths exist from one host to another.
func (s *site) copyFiles(t *testing.T, from, to, paths string) {
	t.Helper()
	pack, err := s.lab.Command(s.ctx, from, "sh", "-c", "cd / && tar -cf - $(ls -d "+paths+" 2>/dev/null)")
	must(t, err)
	var archive bytes.Buffer
	pack.Stdout = &archive
	must(t, pack.Run())
	_, err = s.lab.Exec(s.ctx, to, &archive, "tar", "-C", "/", "-xf", "-")
	must(t, err)
}

func kubeadmJoin(t *testing.T, s *site, controller, worker, bare string) {
	t.Helper()
	s.copyFiles(t, worker, bare, "usr/local/bin etc/containerd etc/systemd/system/containerd.service etc/systemd/system/kubelet.service*")
	join := s.sh(t, controller, "kubeadm token create --print-join-command")
	s.sh(t, bare, "systemctl daemon-reload && systemctl start containerd && "+join+" --ignore-preflight-errors=all")
}

func rancher(product string) engine {
	etc, data := "/etc/rancher/"+product, "/var/lib/rancher/"+product
	kubectl, port := []string{"k3s", "kubectl"}, "6443"
	if product == "rke2" {
		kubectl, port = []string{data + "/bin/kubectl"}, "9345"
	}
	return engine{
		distro:               product,
		live:                 liveRancher(product, etc, data),
		method:               rpm,
		controllers:          []string{"c1", "c2", "c3"},
		units:                []string{product + "-server", product + "-agent"},
		workerUnit:           product + "-agent",
		programs:             []string{product, product + "-server", product + "-agent", "containerd-shim", "etcd", "kube-apiserver", "kube-scheduler", "kube-controller", "kube-proxy"},
		adminKubeconfig:      etc + "/" + product + ".yaml",
		caFile:               data + "/server/tls/server-ca.crt",
		configFile:           etc + "/config.yaml",
		registryFile:         etc + "/registries.yaml",
		engineConfig:         "kube-apiserver-arg: [event-ttl=2h]",
		secretConfig:         "token: ${var.secret}-token",
		rejectedSecretConfig: `{token: "${var.secret}-token", kube-apiserver-arg: ["event-ttl=${var.secret}-flag"]}`,
		busy:                 []string{data + "/server/db", data + "/agent/containerd", data + "/agent/logs", data + "/agent/etc", data + "/server/logs", "/var/lib/kubelet", "/var/lib/cni", "/var/lib/calico"},
		gone:                 []string{"/etc/rancher", "/var/lib/rancher", "/var/lib/kubelet", "/run/k3s"},
		etcdMembers: func(t *testing.T, s *site, controller string) []etcdMember {
			t.Helper()
			members := s.gatewayMembers(t, controller, kubectl, "2382", data+"/server/tls/etcd/server-ca.crt", data+"/server/tls/etcd/client")
			for i := range members {
				members[i].Name = regexp.MustCompile(`-[0-9a-f]{8}$`).ReplaceAllString(members[i].Name, "")
			}
			return members
		},
		joinByHand: func(t *testing.T, s *site, controller, worker, bare string) {
			t.Helper()
			s.copyFiles(t, worker, bare, "usr/local/bin usr/local/lib/systemd etc/systemd/system/"+product+"* ."+data+"/agent/images")
			s.sh(t, bare, `mkdir -p "$1"; printf 'server: https://%s\ntoken: %s\n' "$2" "$3" >"$1/config.yaml"; systemctl daemon-reload; timeout 120 systemctl start "$4"`,
				etc, s.lab.Hosts[controller].Address+":"+port, s.sh(t, controller, `cat "$1/server/token"`, data), product+"-agent")
		},
	}
}

// rancherEngine is k3s, or RKE2 if that is the one under test.
func rancherEngine(t *testing.T) engine {
	t.Helper()
	i := slices.IndexFunc(engines, func(e engine) bool { return e.distro != kubeadm.distro })
	if i < 0 {
		t.Skip("runs on k3s or RKE2, and the packages given are kubeadm's")
	}
	return engines[i]
}

// packaged is the lab's name for the engine's package.
func (e engine) packaged() string {
	if e.distro == kubeadm.distro && !e.addOns {
		return lab.Lean
	}
	return e.distro
}
