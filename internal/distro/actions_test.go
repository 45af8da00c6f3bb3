package distro_test

import (
	"context"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/distro/kubeadm"
	"terraform-provider-cargoship/internal/distro/rancher"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/yamldoc"
)

// scripted notes each call without its quotes, and answers as a controller would.
type scripted struct {
	remote.Conn
	tokens string
	calls  []string
}

func (s *scripted) Run(_ context.Context, cmd remote.Command) error {
	const prelude = "\nset -e\n"
	call := cmd.Script[strings.LastIndex(cmd.Script, prelude)+len(prelude):]
	s.calls = append(s.calls, strings.Join(strings.Fields(strings.ReplaceAll(call, "'", "")), " "))
	answers := map[string]string{"join_tokens": s.tokens, "admin_kubeconfig": "{clusters: [{}], users: [{}]}", "export_keys": "authorities"}
	_, err := io.WriteString(cmd.Stdout, answers[call])
	return err
}

func TestAnActionCallsItsShellWithTheLeastThatItNeeds(t *testing.T) {
	const shared, apart, minted = "K10ca::server:s\nK10ca::server:s", "K10ca::server:s\nK10ca::node:a", `K10ca::\w{6}\.\w{16}`
	node := func(role cluster.Role) distro.Node {
		return distro.Node{
			Spec: &cluster.Spec{LoadBalancer: "api.test"}, Host: cluster.Host{Role: role}, Name: "n1", Address: "192.0.2.2",
			Package: &bundle.Package{}, Facts: &survey.Host{}, Version: cluster.Version{Major: 1, Minor: 33},
		}
	}
	k3s, upstream, controller, worker := rancher.K3s(), kubeadm.Distro{}, node(cluster.Controller), node(cluster.Worker)
	bare := node(cluster.Controller)
	bare.Spec.EngineConfig = yamldoc.Map{"dns": yamldoc.Map{"disabled": true}, "proxy": yamldoc.Map{"disabled": true}}
	for name, c := range map[string]struct {
		action host.Action
		// tokens is empty when no controller gives access.
		tokens, want string
	}{
		"a server gets both tokens":         {k3s.Join(controller), apart, "join 90 server a K10ca::server:s"},
		"an agent gets its own":             {k3s.Join(worker), apart, "join 90 agent K10ca::node:a"},
		"an agent never gets the server's":  {k3s.Join(worker), shared, "join 90 agent " + minted},
		"a bootstrap token is renewed":      {k3s.Restart(worker, distro.Change{}), shared, "keep_token agent-token " + minted + "; restart 90 agent"},
		"a restart needs no controller":     {k3s.Restart(worker, distro.Change{}), "", "restart 90 agent"},
		"kubeadm starts on its own address": {upstream.Init(controller), "", "job initialise https://192.0.2.2:6443 https://api.test:6443; acknowledge_init"},
		"kubeadm skips disabled add-ons":    {upstream.Init(bare), "", "job initialise .* ,addon/coredns,addon/kube-proxy; acknowledge_init"},
		"a controller gets the authorities": {upstream.Join(controller), apart, "job join .* https://192.0.2.1:6443 .* authorities https://192.0.2.2:6443"},
		"a worker gets none":                {upstream.Join(worker), apart, `job join .* https://api.test:6443 .* token: \S+ https://api.test:6443`},
		"a worker waits for the balancer": {
			upstream.Restart(worker, distro.Change{Repoint: true, Upgrade: true, Configure: true}), "",
			"point_at_balancer https://api.test:6443 90; job restart_worker n1 v1.33.0 CreateJob configure 90",
		},
		"a controller does not wait for itself": {
			upstream.Restart(controller, distro.Change{Repoint: true, Configure: true, Renew: true}), "",
			"point_at https://192.0.2.2:6443 kubelet; job restart_controller n1 CreateJob etcd configure renew 90",
		},
	} {
		live, conn := &host.Cluster{Engine: k3s, Timeout: 100 * time.Second}, &scripted{}
		if c.tokens != "" {
			live.Leader = live.Machine("c1", &scripted{tokens: c.tokens}, &record.Record{PrivateAddress: "192.0.2.1"})
		}
		err := live.Machine("n1", conn, &record.Record{}).Act(t.Context(), c.action)
		if got := strings.Join(conn.calls, "; "); err != nil || !regexp.MustCompile("^"+c.want+"$").MatchString(got) {
			t.Errorf("%s: got %q (%v), want %q", name, got, err, c.want)
		}
	}
}
