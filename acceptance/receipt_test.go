//go:build lab

package acceptance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/report/receipt"
	"terraform-provider-cargoship/lab"
)

// audit is a cluster whose every run leaves a receipt.
type audit struct {
	*site
	ws      *workspace
	applied config
	// read holds the text of the receipts so far, by path.
	read map[string]string
	// failed is the path of the failed create's.
	failed string
}

func TestReceipts(t *testing.T) {
	t.Parallel()
	a := &audit{site: newSite(t, rancher("k3s"), "receipt", lab.Options{Controllers: 1, Workers: 1}), read: map[string]string{}}
	a.applied = a.config().with(t, func(c *config) {
		c.Provider.ReceiptPath = "receipts/{command}.json"
		c.Cluster.Name = "atlantis"
		c.Cluster.Hosts = map[string]*hostBlock{"zeus": a.host("c1"), "hermes": a.host("w1")}
		c.Cluster.Registries = map[string]registryBlock{testRegistry: {Username: "puller", Password: "${var.secret}"}}
	})
	a.ws = a.workspace(t, "main", a.applied)
	_ = t.Run("bad path touches no host", a.badPath) &&
		t.Run("failed create names its receipt", a.failedCreate) &&
		t.Run("redacted receipt names nothing", a.redacted) &&
		t.Run("create overwrites no receipt", a.create) &&
		t.Run("update that needs no host has one", a.idleUpdate) &&
		t.Run("update has a masked diff", a.update) &&
		t.Run("interrupted and locked-out updates have one", a.interrupt) &&
		t.Run("destroy lists the wiped hosts", a.destroy)
}

// next reads the one receipt that is new, and checks that the others are as they were.
func (a *audit) next(t *testing.T, name string, succeeded bool) receipt.Receipt {
	t.Helper()
	path := filepath.Join(a.ws.dir, "receipts", name)
	for earlier, text := range a.read {
		equal(t, earlier+" is unchanged", readFile(t, earlier) == text, true)
	}
	a.read[path] = readFile(t, path)
	entries, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	equal(t, "files among the receipts", len(entries), len(a.read))
	info, err := os.Stat(path)
	must(t, err)
	equal(t, "mode", info.Mode(), 0o600)
	equal(t, "the secret is in "+name, strings.Contains(a.read[path], secret), false)
	r, err := receipt.Read(strings.NewReader(a.read[path]))
	must(t, err)
	equal(t, "succeeded", r.Outcome.Succeeded, succeeded)
	return r
}

// detailsOf lists what a phase says of a host, as "path reason diff" on a line each.
func detailsOf(r receipt.Receipt, title, host string) (text string) {
	for _, p := range r.Phases {
		for _, h := range p.Hosts {
			for _, d := range h.Details {
				if p.Title == title && h.Host == host {
					text += strings.TrimSpace(fmt.Sprintln(d.Path, d.Reason, d.Diff)) + "\n"
				}
			}
		}
	}
	return text
}

func mustMatchText(t *testing.T, text, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(text) {
		t.Errorf("nothing matches %q in:\n%s", pattern, text)
	}
}

func (a *audit) badPath(t *testing.T) {
	at := func(path string) config { return a.applied.with(t, func(c *config) { c.Provider.ReceiptPath = path }) }
	a.onlyReads(t, []string{"c1", "w1"}, func() {
		a.ws.write(t, at("{cluster}.json"))
		a.ws.run("validate").mustRefuse(t, `"\{cluster\}" is not a placeholder`)
		a.ws.tryApply(t, at("main.tf/run.json")).mustRefuse(t, "Receipt cannot be written", "not a directory")
		a.ws.tryPlan(t, a.applied).mustSucceed(t)
	})
	_, err := os.Stat(filepath.Join(a.ws.dir, "receipts"))
	equal(t, "the directory is missing after a plan", os.IsNotExist(err), true)
}

func (a *audit) failedCreate(t *testing.T) {
	c := a.applied.with(t, func(c *config) { c.Cluster.Manifests = map[string]string{"payroll": configMap("Not_A_Name", "one")} })
	a.failed = filepath.Join(a.ws.dir, "receipts", "create.json")
	a.ws.tryApply(t, c).mustRefuse(t, `"Apply manifests" failed`, regexp.QuoteMeta(a.failed))
	r := a.next(t, "create.json", false)
	mustMatchText(t, r.Outcome.Error, `\(zeus\)(?s:.*)Not_A_Name`)
	mustMatchText(t, detailsOf(r, "Configure hosts", a.host("w1").Address), a.engine.registryFile+" missing")
	mustMatchText(t, detailsOf(r, "Apply manifests", a.host("c1").Address), "^failed")
	mustMatchText(t, detailsOf(r, "Join workers", a.host("w1").Address), "^not started")
}

func (a *audit) redacted(t *testing.T) {
	out, err := exec.CommandContext(a.ctx, providerBinary, "redact-receipt", a.failed).Output()
	must(t, err)
	machine, err := os.Hostname()
	must(t, err)
	for _, name := range []string{
		a.host("c1").Address, a.host("w1").Address, a.applied.Cluster.LoadBalancer, "c1", "w1", "zeus", "hermes", "atlantis", "ops", "root", "puller",
		machine, a.dir, filepath.Dir(a.pkg), testRegistry, "payroll", "Not_A_Name", "diff",
	} {
		equal(t, name+" is in it", name != "" && regexp.MustCompile(`(^|\W)`+regexp.QuoteMeta(name)+`\W`).Match(out), false)
	}
	r, err := receipt.Read(strings.NewReader(string(out)))
	must(t, err)
	mustMatchText(t, r.Outcome.Error, `^Step "Apply manifests" failed. Host host-01: `)
	mustMatchText(t, detailsOf(r, "Apply manifests", "host-01"), "^failed")
	mustMatchText(t, detailsOf(r, "Join workers", "host-02"), "join as worker")
}

func (a *audit) create(t *testing.T) {
	a.ws.apply(t, a.applied)
	r := a.next(t, "create-2.json", true)
	equal(t, "hosts", len(r.Hosts), 2)
	for _, h := range r.Hosts {
		equal(t, h.Address+" changed and has an engine", h.Changed && h.EngineVersion != "", true)
	}
}

func (a *audit) idleUpdate(t *testing.T) {
	a.applied.Cluster.OnDestroy = "uninstall"
	a.ws.apply(t, a.applied)
	r := a.next(t, "update.json", true)
	equal(t, "phases", len(r.Phases), 0)
	equal(t, "hosts", len(r.Hosts), 2)
}

func (a *audit) update(t *testing.T) {
	a.applied.Cluster.Hosts["hermes"].EngineConfig = "kubelet-arg: [max-pods=99]"
	a.sh(t, "w1", `echo "kubelet-arg: [provider-id=$2]" >>"$1"`, a.engine.configFile, secret)
	a.ws.apply(t, a.applied)
	r := a.next(t, "update-2.json", true)
	details := detailsOf(r, "Update workers", a.host("w1").Address)
	mustMatchText(t, details, a.engine.configFile+` out of sync(?s:.*)\+.*max-pods=99`)
	mustMatchText(t, details, `\n-.*provider-id=\(hidden\)`)
	equal(t, "the controller changed", r.Hosts[0].Changed, false)
}

func (a *audit) interrupt(t *testing.T) {
	// The unit cannot finish starting, so the signal is sure to find the step running.
	a.sh(t, "w1", `mkdir -p "$1"; printf '[Service]\nExecStartPre=/bin/sh -c "touch /run/held; sleep 120"\n' >"$1/hold.conf"; systemctl daemon-reload`,
		"/run/systemd/system/"+a.engine.workerUnit+".service.d")
	a.applied.Cluster.Hosts["hermes"].EngineConfig = "kubelet-arg: [max-pods=98]"
	a.ws.write(t, a.applied)
	rival := a.workspace(t, "rival", a.applied)
	writeFile(t, rival.statePath(), readFile(t, a.ws.statePath()), 0o600)
	var stderr strings.Builder
	cmd := a.ws.command("apply", "-auto-approve")
	cmd.Stderr = &stderr
	must(t, cmd.Start())
	a.eventually(t, func() error {
		_, err := a.lab.Exec(a.ctx, "w1", nil, "test", "-e", "/run/held")
		return err
	})
	lockedOut := rival.run("apply", "-auto-approve")
	must(t, cmd.Process.Signal(os.Interrupt))
	equal(t, "the apply failed", cmd.Wait() != nil, true)
	a.sh(t, "w1", `rm -r "/run/systemd/system/$1.service.d"; systemctl daemon-reload; systemctl stop "$1"`, a.engine.workerUnit)
	mustMatchText(t, stderr.String(), `receipts/update-3\.json`)
	r := a.next(t, "update-3.json", false)
	mustMatchText(t, detailsOf(r, "Update workers", a.host("w1").Address), "^interrupted")

	lockedOut.mustRefuse(t, "Cluster is locked", `rival/receipts/update\.json`)
	mustMatchText(t, readFile(t, filepath.Join(rival.dir, "receipts", "update.json")), `"error": "Cluster is locked`)
}

func (a *audit) destroy(t *testing.T) {
	a.ws.run("destroy", "-auto-approve", "-refresh=false").mustSucceed(t)
	r := a.next(t, "destroy.json", true)
	equal(t, "the worker's step", detailsOf(r, "Uninstall workers", a.host("w1").Address), "uninstall\n")
	equal(t, "the controller's step", detailsOf(r, "Uninstall controllers", a.host("c1").Address), "uninstall\n")
}
