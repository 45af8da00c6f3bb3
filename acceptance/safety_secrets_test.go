//go:build lab

package acceptance

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// mustNotShow fails if a marker is in what the CLI printed, but for the configuration that it quotes, or in other texts.
func mustNotShow(t *testing.T, marker string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(prose(text), marker) {
			t.Errorf("%q shows in: %s", marker, text)
		}
	}
}

func (l *life) receipts(t *testing.T) (texts []string) {
	t.Helper()
	entries, err := os.ReadDir(l.path("receipts"))
	must(t, err)
	for _, entry := range entries {
		texts = append(texts, readFile(t, l.path("receipts", entry.Name())))
	}
	return texts
}

func (l *life) sensitiveValues(t *testing.T) {
	const marker = "hush-4f1d"
	engineKey := "kubelet-arg: [provider-id=%s]"
	if l.engine.distro == kubeadm.distro {
		engineKey = "kubelet: {providerID: %s}"
	}
	l.applied = l.applied.with(t, func(c *config) {
		c.Extra += fmt.Sprintf("variable \"hush\" {\n  sensitive = true\n  default = %q\n}\n", marker)
		w2 := c.Cluster.Hosts["w2"]
		w2.Labels, w2.Taints = map[string]string{"tier": "${var.hush}"}, []string{"${var.hush}=${var.hush}:PreferNoSchedule"}
		w2.Environment, w2.EngineConfig = map[string]string{"SITE": "${var.hush}"}, fmt.Sprintf(engineKey, "${var.hush}")
	})
	p := l.ws.plan(t, l.applied)
	mustNotShow(t, marker, p.String(), toJSON(t, p.after(t).Changes), l.ws.summary(t), l.ws.run("apply", planFile).mustSucceed(t).String())
	equal(t, "label", l.node(t, "w2").Metadata.Labels["tier"], marker)

	// The old value is on the host by now, and stands beside the new one in every diff.
	for suffix, refused := range map[string]bool{"-next": false, " is no label": true} {
		r := l.ws.tryPlan(t, l.applied.with(t, func(c *config) { c.Extra = strings.Replace(c.Extra, marker, marker+suffix, 1) }))
		equal(t, "a value that ends in"+suffix+" is refused", r.code == 1, refused)
		mustNotShow(t, marker, r.String())
	}
	mustNotShow(t, marker, l.receipts(t)...)
}

func (l *life) secretManifests(t *testing.T) {
	login := func(fields string) string {
		return "{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: default}, " + fields + "}"
	}
	writeOnly := func(fields string) config {
		return l.applied.with(t, func(c *config) { c.Cluster.ManifestsWO = map[string]string{"login": login(fields)} })
	}
	l.ws.tryPlan(t, l.applied.with(t, func(c *config) { c.Cluster.Manifests["login"] = login("stringData: {password: x}") })).
		mustRefuse(t, "Secret default/login holds data.*manifests_wo")
	number := l.ws.tryPlan(t, writeOnly("stringData: {password: 84620193}"))
	number.mustRefuse(t, "stringData.password as text")
	mustNotShow(t, "84620193", number.String())

	// The API quotes this one.
	rejected := l.ws.tryApply(t, writeOnly("immutable: '${var.secret}', type: 4711"))
	rejected.mustRefuse(t, `Secret default/login, in manifests_wo\["login"\]: immutable must be of type boolean`)
	mustNotShow(t, "4711", append(l.receipts(t), rejected.String())...)

	printed := []string{rejected.String()}
	for _, password := range []string{"-one", "-two"} {
		l.applied = writeOnly("stringData: {password: '${var.secret}" + password + "'}")
		printed = append(printed, l.ws.plan(t, l.applied).String(), l.ws.run("apply", planFile).mustSucceed(t).String())
		equal(t, "password", l.kubectl(t, "get", "secret/login", "-o", "go-template={{.data.password | base64decode}}"), secret+password)
	}
	l.ws.mustHoldNo(t, []string{secret}, append(printed, l.receipts(t)...)...)
	l.ws.tryPlan(t, l.applied.with(t, func(c *config) { c.Provider.DriftDetection = "manifest" }), "-detailed-exitcode").mustSucceed(t)
}
