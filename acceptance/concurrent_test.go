//go:build lab

package acceptance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	lifecycle "terraform-provider-cargoship/internal/engine"
	planner "terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/lab"
)

// It runs under the race detector, which takes minutes to build.
func TestTwoClustersAreAppliedAtOnce(t *testing.T) {
	soakOnly(t)
	t.Parallel()
	s := newSite(t, engines[min(1, len(engines)-1)], "twins", lab.Options{Controllers: 2, Workers: 2})
	racing := s.path("racing", filepath.Base(providerBinary))
	build := exec.CommandContext(s.ctx, "go", "build", "-race", "-o", racing, "..")
	build.Env = append(os.Environ(), "CGO_ENABLED=1")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building with the race detector, which needs gcc: %v\n%s", err, out)
	}
	var err error
	s.cliConfig, err = s.lab.CLIConfig(racing)
	must(t, err)
	alone := func(name string, hosts ...string) config {
		return s.config(hosts...).with(t, func(c *config) {
			c.Cluster.Name, c.Cluster.LoadBalancer, c.Cluster.OnDestroy, c.Cluster.ModifyHosts = name, "", "uninstall", true
			c.Provider.ConnectTimeout, c.Provider.Progress, c.Provider.ReceiptPath = "30s", s.path("progress.log"), s.path("receipts", "{command}.json")
		})
	}
	c := alone("test", "c1", "w1")
	c.Extra = fmt.Sprintf("resource \"cargoship_cluster\" \"twin\" {\n%s}\n", attributesOf(t, alone("twin", "c2", "w2").Cluster))
	ws := s.workspace(t, "main", c)
	ws.apply(t, c)
	ws.tryPlan(t, c, "-detailed-exitcode").mustSucceed(t)
	for controller, want := range map[string]string{"c1": "node/c1 node/w1", "c2": "node/c2 node/w2"} {
		nodes, err := s.kubectlOn(t, controller, "get", "nodes", "-o", "name")
		must(t, err)
		equal(t, "nodes of "+controller, strings.Join(strings.Fields(nodes), " "), want)
	}
	progress := readFile(t, c.Provider.Progress)
	for _, pair := range [][2]string{{"test", "twin"}, {"twin", "test"}} {
		equal(t, pair[0]+" began before "+pair[1]+" ended", strings.Index(progress, "cargoship "+pair[0]) < strings.LastIndex(progress, "cargoship "+pair[1]), true)
	}

	s.runLeavesNothingOpen(t, "c2", "w2")
	ws.run("destroy", "-auto-approve", "-refresh=false").mustSucceed(t) // a refresh would find the twin gone
	receipts, err := os.ReadDir(s.path("receipts"))
	must(t, err)
	equal(t, "receipts", len(receipts), 4)
	equal(t, "a race in the provider's log", strings.Contains(readFile(t, filepath.Join(ws.dir, "trace.log")), "DATA RACE"), false)
}

// runLeavesNothingOpen destroys a cluster from this process, which outlives the
// run as a provider with more to do would, and then looks for what the run started.
func (s *site) runLeavesNothingOpen(t *testing.T, hosts ...string) {
	t.Helper()
	var kept record.Record
	must(t, json.Unmarshal([]byte(s.sh(t, hosts[0], "cat "+record.Path)), &kept))
	req := lifecycle.Request{
		Spec:   &cluster.Spec{Name: kept.ClusterName, Timeout: time.Minute},
		Memory: cluster.Memory{UID: kept.ClusterUID, Distro: kept.Distro, CA: s.sh(t, hosts[0], `cat "$1"`, s.engine.caFile)},
		Begins: func(planner.Plan) {},
	}
	for i, key := range hosts {
		target := remote.Target{Endpoint: remote.Endpoint{Address: s.lab.Hosts[key].Address, User: "root", KeyPath: s.lab.KeyPath}}
		target.Transport = []remote.Transport{remote.Native, remote.OpenSSH}[i%2]
		req.Spec.Hosts = append(req.Spec.Hosts, cluster.Host{Key: key, Role: cluster.Role(s.lab.Hosts[key].Role), Target: target})
	}
	const label = "leaves-nothing-open"
	running := func() bool {
		var stacks strings.Builder
		must(t, pprof.Lookup("goroutine").WriteTo(&stacks, 1))
		return strings.Contains(stacks.String(), `"`+label+`"`)
	}
	pprof.Do(s.ctx, pprof.Labels("run", label), func(ctx context.Context) {
		equal(t, "the run's goroutines can be told from others", running(), true)
		e := &lifecycle.Engine{SSH: remote.Options{KnownHostsFile: writeFile(t, s.path("known_hosts"), "", 0o600)}}
		_, err := e.Destroy(ctx, req)
		must(t, err)
	})
	s.eventually(t, func() error {
		for _, host := range hosts {
			if open := s.sh(t, host, "test ! -e "+record.Path+"; ss -Htn state established sport = :22"); open != "" {
				return fmt.Errorf("a connection to %s outlives the run: %s", host, open)
			}
		}
		if running() {
			return errors.New("a goroutine outlives the run")
		}
		return nil
	})
}
