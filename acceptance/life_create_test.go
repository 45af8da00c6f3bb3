//go:build lab

package acceptance

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// The API rejects the manifest, which stops the create once the first controller is up.
func (l *life) failedCreate(t *testing.T) {
	c := l.applied.with(t, func(c *config) { c.Cluster.Manifests["first"] = configMap("Not_A_Name", "one") })
	// The rival has its own state, or the CLI's lock on that would stop it first.
	rival := l.workspace(t, "rival", c)
	rival.plan(t, c).mustWarn(t, fmt.Sprintf("will change %d of %[1]d hosts", len(l.members)))

	l.ws.write(t, c)
	var first result
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { first = l.ws.run("apply", "-auto-approve") })
	l.eventually(t, func() error {
		_, err := l.lab.Exec(l.ctx, "c1", nil, "test", "-e", "/run/lock/ctl")
		return err
	})
	second := rival.run("apply", planFile)
	running.Wait()

	first.mustRefuse(t, `"Apply manifests" failed`, "Not_A_Name")
	second.mustRefuse(t, "Cluster is locked", `\bc1\b`)
	equal(t, "id in state", l.ws.stored(t).ID, "")
	l.uid, l.ca = l.clusterUID(t), l.sh(t, "c1", `cat "$1"`, l.engine.caFile)
	l.kubectl(t, "create", "configmap", "witness", "--from-literal", "value=kept")
}

func (l *life) resumedCreate(t *testing.T) {
	l.ws.apply(t, l.applied)
	l.mustBeWhole(t)
	l.mustHaveVoters(t, l.engine.controllers...)
	equal(t, "complaints of a worker's kubelet", l.sh(t, "w1", "journalctl -o cat -u kubelet | grep -c 'Unable to read config path' || :"), "0")
	equal(t, "CA on c1", l.sh(t, "c1", `cat "$1"`, l.engine.caFile), l.ca)
	equal(t, "CA in state", strings.TrimSpace(l.ws.stored(t).CA), l.ca)
	equal(t, "object made between the applies", l.configMapValue(t, "witness"), "kept")
	equal(t, "corrected manifest", l.configMapValue(t, "first"), "one")
}

func (l *life) planOnlyReads(t *testing.T) {
	l.onlyReads(t, l.members, func() { l.ws.emptyPlan(t, l.applied) })
	if _, err := os.Stat(l.path("home", ".ssh", "known_hosts")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the operator's known_hosts was written (%v)", err)
	}
}

func (l *life) progressFile(t *testing.T) {
	text := readFile(t, l.applied.Provider.Progress)
	for _, line := range []string{
		`c1: stage done, \S+ elapsed, [\d.]+ ?Mi?B uploaded`,
		`c1: initialise started`,
		`c1: manifests failed`,
		`w1: join done, \S+ elapsed`,
	} {
		if !regexp.MustCompile(line).MatchString(text) {
			t.Errorf("no line matches %q in:\n%s", line, text)
		}
	}
	equal(t, "initialisations over both applies", strings.Count(text, "initialise started"), 1)
}

// The name is only verified. The connection goes to the load balancer.
func (l *life) tlsSAN(t *testing.T) {
	admin := l.sh(t, "c1", `cat "$1"`, l.engine.adminKubeconfig)
	_, err := l.kubectlWith(t, admin, "--server", l.endpoint(), "--tls-server-name", extraSAN, "get", "--raw", "/version")
	must(t, err)
	_, err = l.kubectlWith(t, admin, "--server", l.endpoint(), "--tls-server-name", "other."+extraSAN, "get", "--raw", "/version")
	if err == nil || !strings.Contains(err.Error(), "certificate is valid for") {
		t.Errorf("a name outside tls_san: got %v, want a certificate error", err)
	}
}

func (l *life) registryPassword(t *testing.T) {
	encoded := base64.StdEncoding.EncodeToString([]byte("puller:" + secret))
	for _, host := range l.members {
		equal(t, "credentials on "+host, strings.Contains(l.sh(t, host, `cat "$1"`, l.engine.registryFile), encoded), true)
		equal(t, "their mode on "+host, l.sh(t, host, `stat -c %a "$1"`, l.engine.registryFile), "600")
	}
	p := l.ws.plan(t, l.applied.with(t, func(c *config) { c.Cluster.Timeout = "4m" }))
	l.ws.mustHoldNo(t, []string{secret, encoded}, p.String(), readFile(t, l.applied.Provider.Progress))
}
