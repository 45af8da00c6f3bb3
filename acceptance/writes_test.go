//go:build lab

package acceptance

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// traffic writes objects through the load balancer until it is stopped.
type traffic struct {
	stop         func()
	acknowledged []string
	// fewest is the lowest number of available pods that was seen of the watched Deployment.
	fewest int
	// gap is the longest time between two writes that were acknowledged.
	gap time.Duration
}

// startTraffic also watches a Deployment, if it is given one.
func (s *site) startTraffic(t *testing.T, watched string) *traffic {
	admin := writeFile(t, s.path("traffic.kubeconfig"), s.sh(t, s.witness, `cat "$1"`, s.engine.adminKubeconfig), 0o600)
	ctx, cancel := context.WithCancel(s.ctx)
	tool, tr := s.tool(t, "kubectl"), &traffic{fewest: 1 << 30}
	kubectl := func(args ...string) ([]byte, error) {
		return exec.CommandContext(ctx, tool, append(args, "--kubeconfig", admin, "--server", s.endpoint(), "--cache-dir", s.dir, "--request-timeout=5s")...).Output()
	}
	var running sync.WaitGroup
	running.Go(func() {
		for last := time.Now(); ctx.Err() == nil; time.Sleep(time.Second) {
			name := fmt.Sprint("write-", time.Now().UnixMilli())
			if _, err := kubectl("create", "configmap", name); err == nil {
				tr.acknowledged = append(tr.acknowledged, "configmap/"+name)
				tr.gap, last = max(tr.gap, time.Since(last)), time.Now()
			}
			if watched == "" {
				continue
			}
			if out, err := kubectl("get", "deployment", watched, "-o", "jsonpath={.status.availableReplicas}"); err == nil {
				available, _ := strconv.Atoi(string(out)) // left out when it is 0
				tr.fewest = min(tr.fewest, available)
			}
		}
	})
	tr.stop = func() { cancel(); running.Wait() }
	t.Cleanup(tr.stop)
	return tr
}

// mustKeep stops the traffic, and fails if the cluster lacks a write that it has acknowledged.
func (s *site) mustKeep(t *testing.T, tr *traffic) {
	t.Helper()
	tr.stop()
	t.Logf("%d writes were acknowledged, with a longest gap of %s", len(tr.acknowledged), tr.gap.Round(100*time.Millisecond))
	equal(t, "writes were acknowledged", len(tr.acknowledged) > 0, true)
	stored := strings.Fields(s.kubectl(t, "get", "configmaps", "-o", "name"))
	equal(t, "writes lost", strings.Join(slices.DeleteFunc(tr.acknowledged, func(name string) bool { return slices.Contains(stored, name) }), " "), "")
}
