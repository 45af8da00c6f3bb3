//go:build lab

package acceptance

import (
	"testing"
	"time"

	"terraform-provider-cargoship/lab"
)

func TestFaultKubeadmInitOutlivesItsConnection(t *testing.T) {
	soakOnly(t)
	t.Parallel()
	s := newSite(t, kubeadm, "cut", lab.Options{Controllers: 1})
	c := s.config("c1")
	c.Provider.Progress, c.Provider.ConnectTimeout, c.Cluster.Timeout = s.path("progress.log"), "10s", "8m"
	// Each whole init notes its process, and then stays in the middle, where it starts the kubelet, until it is let go.
	s.sh(t, "c1", `
		mkdir -p /run/systemd/system/kubelet.service.d
		printf %s "$1" >/run/systemd/system/kubelet.service.d/hold.conf
		printf %s "$2" >/usr/local/sbin/kubeadm
		chmod +x /usr/local/sbin/kubeadm`,
		"[Service]\nTimeoutStartSec=0\nExecStartPre=/bin/sh -c 'touch /run/held; until [ -e /run/go ]; do sleep 0.2; done'\n",
		"#!/bin/sh\n[ \"$1 $2\" != 'init --config' ] || echo $$ >>/run/inits\nexec /usr/local/bin/kubeadm \"$@\"\n")
	await := func(r *running, script string) {
		for s.sh(t, "c1", "if "+script+" >/dev/null; then echo yes; fi") == "" {
			if time.Sleep(time.Second); !r.goesOn() {
				t.Fatalf("the apply ended before %q held: %s", script, r.outcome)
			}
		}
	}

	ws := s.workspace(t, "main", c)
	first := ws.start(t, c)
	await(first, "test -e /run/held -a -e /run/inits")
	equal(t, "a connection was cut", s.cutConnections(t, "c1"), true)
	first.wait().mustRefuse(t, `"Initialise cluster" failed`)
	pid, ca := s.sh(t, "c1", "cat /run/inits"), s.sh(t, "c1", `cat "$1"`, kubeadm.caFile)

	second := ws.start(t, c)
	await(second, "pgrep -f 'floc[k] /run/cargoship/job.lock'")
	equal(t, "the process that outlived its connection", s.sh(t, "c1", `cat "/proc/$1/comm"`, pid), "kubeadm")
	equal(t, "steps begun while it runs", second.progress(t), "")
	s.sh(t, "c1", "touch /run/go")
	second.wait().mustSucceed(t)

	equal(t, "runs of kubeadm init", s.sh(t, "c1", "cat /run/inits"), pid)
	equal(t, "the authority is the first", s.sh(t, "c1", `cat "$1"`, kubeadm.caFile) == ca, true)
	s.mustHaveNodes(t, "c1")
	s.mustHaveNoLeftovers(t, "c1")
	ws.emptyPlan(t, c)
}
