//go:build lab

package acceptance

import (
	"encoding/json"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// kubectlOn asks one controller's own API server.
func (s *site) kubectlOn(t *testing.T, host string, args ...string) (string, error) {
	t.Helper()
	admin := s.sh(t, host, `cat "$1"`, s.engine.adminKubeconfig)
	return s.kubectlWith(t, admin, append([]string{"--server", "https://" + net.JoinHostPort(s.lab.Hosts[host].Address, "6443")}, args...)...)
}

// kubectlWith runs kubectl on this machine.
func (s *site) kubectlWith(t *testing.T, kubeconfig string, args ...string) (string, error) {
	t.Helper()
	cmd := exec.CommandContext(s.ctx, s.tool(t, "kubectl"), args...)
	cmd.Env = []string{"HOME=" + s.dir, "KUBECONFIG=" + writeFile(t, s.path("kubeconfig"), kubeconfig, 0o600)}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("kubectl %s: %w: %s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

func (s *site) endpoint() string { return "https://" + net.JoinHostPort(s.lab.LoadBalancer, "6443") }

// kubectl goes through the load balancer, with credentials taken from the witness's disk.
// It retries, since the balancer takes a moment to notice a new controller.
func (s *site) kubectl(t *testing.T, args ...string) (out string) {
	t.Helper()
	admin := s.sh(t, s.witness, `cat "$1"`, s.engine.adminKubeconfig)
	s.eventually(t, func() (err error) {
		out, err = s.kubectlWith(t, admin, append([]string{"--server", s.endpoint()}, args...)...)
		return err
	})
	return out
}

func (s *site) clusterUID(t *testing.T) string {
	t.Helper()
	return s.kubectl(t, "get", "namespace", "kube-system", "-o", "jsonpath={.metadata.uid}")
}

type node struct {
	Metadata struct {
		Name                string
		Labels, Annotations map[string]string
	}
	Spec struct {
		Taints        []struct{ Key, Value, Effect string }
		Unschedulable bool
	}
	Status struct {
		Conditions []struct{ Type, Status string }
		NodeInfo   struct{ KubeletVersion string }
	}
}

// taints leaves out those that Kubernetes sets and lifts by itself.
func (n node) taints() string {
	var all []string
	for _, taint := range n.Spec.Taints {
		if !strings.HasPrefix(taint.Key, "node.kubernetes.io/") {
			all = append(all, taint.Key+"="+taint.Value+":"+taint.Effect)
		}
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

func (s *site) node(t *testing.T, name string) (n node) {
	t.Helper()
	must(t, json.Unmarshal([]byte(s.kubectl(t, "get", "node", name, "-o", "json")), &n))
	return n
}

// mustHaveNodes fails unless the cluster has exactly these nodes, given in order, and all are Ready.
func (s *site) mustHaveNodes(t *testing.T, names ...string) {
	t.Helper()
	var list struct{ Items []node }
	must(t, json.Unmarshal([]byte(s.kubectl(t, "get", "nodes", "-o", "json")), &list))
	var got []string
	for _, n := range list.Items {
		name := n.Metadata.Name
		if !slices.Contains(n.Status.Conditions, struct{ Type, Status string }{"Ready", "True"}) {
			name += "(not Ready)"
		}
		got = append(got, name)
	}
	slices.Sort(got)
	equal(t, "nodes", strings.Join(got, " "), strings.Join(names, " "))
}

func (s *site) mustHaveVoters(t *testing.T, names ...string) {
	t.Helper()
	var got []string
	for _, m := range s.engine.etcdMembers(t, s, s.witness) {
		if m.IsLearner {
			m.Name += "(learner)"
		}
		got = append(got, m.Name)
	}
	slices.Sort(got)
	equal(t, "etcd members", strings.Join(got, " "), strings.Join(names, " "))
}

func (s *site) mustRunDeployment(t *testing.T) {
	t.Helper()
	s.kubectl(t, "create", "deployment", "workload", "--image", workloadImage(), "--replicas", "2")
	s.kubectl(t, "rollout", "status", "deployment/workload", "--timeout", "2m")
}

// configMap is a manifest of one ConfigMap with one value.
func configMap(name, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %q, namespace: default}\ndata: {value: %q}\n", name, value)
}

// configMapValue is empty when there is no such ConfigMap.
func (s *site) configMapValue(t *testing.T, name string) string {
	t.Helper()
	return s.kubectl(t, "get", "configmap", name, "--ignore-not-found", "-o", "jsonpath={.data.value}")
}
