//go:build lab

package acceptance

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

// engine is all that the scenarios know about one kind of cluster.
type engine struct {
	distro string
	// units run on every host, and workerUnit is the one that makes a worker a node.
	units      []string
	workerUnit string
	// programs are the names of its processes, as ps shows them.
	programs        []string
	adminKubeconfig string
	caFile          string
	// configFile is written by the provider on a controller.
	configFile string
	// engineConfig is a valid engine_config that differs from the package's.
	engineConfig string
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

var engines = []engine{{
	distro:          "upstream",
	units:           []string{"kubelet", "containerd"},
	workerUnit:      "kubelet",
	programs:        []string{"kubelet", "containerd", "containerd-shim", "etcd", "kube-apiserver", "kube-scheduler", "kube-controller", "pause"},
	adminKubeconfig: "/etc/kubernetes/admin.conf",
	caFile:          "/etc/kubernetes/pki/ca.crt",
	configFile:      "/etc/kubernetes/kubeadm-config.yaml",
	engineConfig:    "apiServer: {extraArgs: [{name: event-ttl, value: 2h}]}",
	busy:            []string{"/var/lib/etcd", "/var/lib/kubelet", "/var/lib/containerd", "/var/lib/cni"},
	gone: []string{
		"/etc/kubernetes", "/var/lib/etcd", "/var/lib/kubelet", "/var/lib/containerd", "/var/lib/cni",
		"/run/containerd", "/var/log/pods", "/var/log/containers",
	},
	etcdMembers: kubeadmMembers,
	joinByHand:  kubeadmJoin,
}}

// kubeadmMembers asks etcd's JSON gateway, with kubectl as the TLS client.
func kubeadmMembers(t *testing.T, s *site, controller string) []etcdMember {
	t.Helper()
	const pki = "/etc/kubernetes/pki/etcd/"
	out, err := s.lab.Exec(s.ctx, controller, strings.NewReader("{}"),
		"kubectl", "--kubeconfig=/dev/null", "--cache-dir=/dev/null", "--server=https://127.0.0.1:2379",
		"--certificate-authority="+pki+"ca.crt", "--client-certificate="+pki+"healthcheck-client.crt",
		"--client-key="+pki+"healthcheck-client.key", "create", "--raw", "/v3/cluster/member/list", "-f", "-")
	must(t, err)
	var list struct{ Members []etcdMember }
	must(t, json.Unmarshal([]byte(out), &list))
	return list.Members
}

func kubeadmJoin(t *testing.T, s *site, controller, worker, bare string) {
	t.Helper()
	pack, err := s.lab.Command(s.ctx, worker, "tar", "-C", "/", "-cf", "-", "usr/local/bin", "etc/containerd",
		"etc/systemd/system/containerd.service", "etc/systemd/system/kubelet.service", "etc/systemd/system/kubelet.service.d")
	must(t, err)
	var archive bytes.Buffer
	pack.Stdout = &archive
	must(t, pack.Run())
	_, err = s.lab.Exec(s.ctx, bare, &archive, "tar", "-C", "/", "-xf", "-")
	must(t, err)
	join := s.sh(t, controller, "kubeadm token create --print-join-command")
	s.sh(t, bare, "systemctl daemon-reload && systemctl start containerd && "+join+" --ignore-preflight-errors=all")
}
