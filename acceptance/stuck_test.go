//go:build lab

package acceptance

import (
	"os"
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

func TestWaysToGetStuck(t *testing.T) {
	t.Parallel()
	s := newSite(t, rancher("k3s"), "stuck", lab.Options{Controllers: 1, Workers: 1})
	c := s.config("c1", "w1").with(t, func(c *config) {
		c.Provider.ConnectTimeout, c.Provider.Progress, c.Provider.ReceiptPath = patientTimeout, s.path("progress.log"), s.path("receipts", "{command}.json")
		c.Cluster.ModifyHosts = true
	})
	s.sh(t, "w1", `printf '192.0.2.1 unended' >>/etc/hosts`)
	ws := s.workspace(t, "main", c)

	t.Run("a create is killed after its last record", func(t *testing.T) {
		// The look that follows the last record waits.
		s.sh(t, "w1", `printf '#!/bin/sh\n! grep -qs "created.: true" /var/lib/cargoship/record.json || while [ -e /usr/local/bin/ip ]; do sleep 0.1; done\nexec /usr/sbin/ip "$@"\n' >/usr/local/bin/ip
			chmod +x /usr/local/bin/ip`)
		r := ws.start(t, c)
		for !strings.Contains(r.progress(t), "c1: record done") || !r.freeze() {
			if !r.goesOn() {
				t.Fatal(r.outcome)
			}
		}
		must(t, r.provider.Kill())
		r.wait()
		equal(t, "the cluster in state", ws.stored(t).ID, "")
		equal(t, "the killed run has a receipt", strings.Contains(readFile(t, s.path("receipts", "create.json")), "had not ended"), true)
		s.sh(t, "w1", "rm /usr/local/bin/ip /run/lock/ctl")
		s.sh(t, "c1", "rm /run/lock/ctl")
		uid := s.clusterUID(t)
		ws.apply(t, c)
		equal(t, "the cluster in state", ws.stored(t).ID, uid)
		s.workspace(t, "second", c).tryPlan(t, c).mustRefuse(t, "never replaces or takes over")
	})
	t.Run("a host's files are edited", func(t *testing.T) {
		s.sh(t, "w1", `echo '192.0.2.2 appended' >>/etc/hosts; python3 -m json.tool --compact /var/lib/cargoship/record.json >/run/record; cp /run/record /var/lib/cargoship/record.json`)
		ws.emptyPlan(t, c)
	})
	t.Run("a host's lock cannot be written", func(t *testing.T) {
		s.sh(t, "w1", `mount -t tmpfs -o size=4k tmpfs /run/lock; head -c 4096 /dev/zero >/run/lock/filler`)
		defer s.sh(t, "w1", "umount /run/lock")
		ws.tryApply(t, c.with(t, func(c *config) { c.Cluster.Hosts["w1"].Labels = map[string]string{"a": "b"} })).mustRefuse(t, "/run/lock/ctl cannot be written: No space")
	})
	t.Run("a plan that has gone stale leaves a receipt", func(t *testing.T) {
		must(t, os.RemoveAll(s.path("receipts")))
		ws.plan(t, c.with(t, func(c *config) { c.Cluster.Hosts["w1"].Labels = map[string]string{"a": "b"} }))
		s.sh(t, "w1", "touch -d yesterday /etc/rancher/k3s/config.yaml")
		ws.run("apply", planFile).mustRefuse(t, "changed since the last refresh")
		equal(t, "the refusal is in the receipt", strings.Contains(readFile(t, s.path("receipts", "update.json")), "changed since the last refresh"), true)
	})
	t.Run("a worker with no steps goes silent after the plan", func(t *testing.T) {
		c.Cluster.Hosts["c1"].Labels = map[string]string{"a": "b"}
		ws.plan(t, c)
		s.sh(t, "w1", "systemctl stop ssh")
		defer s.sh(t, "w1", "systemctl start ssh")
		ws.run("apply", planFile).mustSucceed(t).mustWarn(t, "Host w1")
		equal(t, "the label of c1", s.node(t, "c1").Metadata.Labels["a"], "b")
	})
	t.Run("engines finish starting after the plan", func(t *testing.T) {
		for host, unit := range map[string]string{"c1": s.engine.live.serverUnit, "w1": s.engine.workerUnit} {
			s.sh(t, host, `mkdir -p "/run/systemd/system/$1.service.d"; touch /run/hold
				printf '[Service]\nExecStartPre=/bin/sh -c "while [ -e /run/hold ]; do sleep 0.1; done"\n' >"/run/systemd/system/$1.service.d/hold.conf"
				systemctl daemon-reload; systemctl stop "$1"; systemctl start --no-block "$1"`, unit)
		}
		equal(t, "hosts with steps", ws.plan(t, c).after(t).changedHosts(), "c1 w1")
		s.sh(t, "c1", `rm /run/hold; systemctl start "$1"`, s.engine.live.serverUnit)
		s.sh(t, "w1", `rm /run/hold; systemctl start "$1"`, s.engine.workerUnit)
		ws.run("apply", planFile).mustSucceed(t)
		ws.emptyPlan(t, c)
	})
	t.Run("an old state takes a host for removed", func(t *testing.T) {
		absent := c.with(t, func(c *config) { c.Cluster.Hosts["w1"].State = "absent" })
		ws.apply(t, absent)
		old := readFile(t, ws.statePath())
		ws.apply(t, c)
		writeFile(t, ws.statePath(), old, 0o600)
		ws.apply(t, absent)
		s.mustHaveNodes(t, "c1")
		equal(t, "the end of /etc/hosts", s.sh(t, "w1", "tail -n 2 /etc/hosts"), "192.0.2.1 unended\n192.0.2.2 appended")
		ws.emptyPlan(t, absent)
	})
}
