//go:build lab

package acceptance

import (
	"archive/tar"
	"compress/gzip"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

// tarballOf packs a chart whose one ConfigMap has the chart's name. An invalid value for port fails its
// release once that has begun. The ballast is in a subchart, which Helm does not store with a release.
func tarballOf(t *testing.T, name string, ballast int) string {
	t.Helper()
	noise := make([]byte, ballast)
	_, _ = rand.Read(noise) // it never fails
	var text strings.Builder
	packed := gzip.NewWriter(&text)
	archive := tar.NewWriter(packed)
	for file, content := range map[string]string{
		"Chart.yaml":  fmt.Sprintf("{apiVersion: v2, name: %s, version: 1.0.0}", name),
		"values.yaml": "{value: none, port: 80}",
		"templates/all.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\ndata:\n  value: {{ quote .Values.value }}\n---\n" +
			"apiVersion: v1\nkind: Service\nmetadata:\n  name: {{ .Release.Name }}\nspec:\n  ports:\n  - port: {{ required \"it needs a port\" .Values.port }}\n",
		"charts/ballast/Chart.yaml": "{apiVersion: v2, name: ballast, version: 1.0.0}",
		"charts/ballast/noise":      string(noise),
	} {
		addEntry(t, archive, name+"/"+file, content)
	}
	must(t, errors.Join(archive.Close(), packed.Close()))
	return text.String()
}

func helmChart(name, tarball, values string) string {
	return fmt.Sprintf("apiVersion: helm.cattle.io/v1\nkind: HelmChart\nmetadata: {name: %s, namespace: kube-system}\n"+
		"spec: {targetNamespace: default, chartContent: %s, valuesContent: %q}\n", name, base64.StdEncoding.EncodeToString([]byte(tarball)), values)
}

// withCharts is the package with charts that take their values from the cluster's.
func (b *behaviour) withCharts(t *testing.T, name string, ballasts map[string]int) string {
	t.Helper()
	return b.editedPackage(t, name, func(config *yaml.Node, add func(name, content string)) {
		charts := yamlNode(t, "[]")
		for i, chart := range slices.Sorted(maps.Keys(ballasts)) {
			add(fmt.Sprintf("charts/%d/%s.tgz", i, chart), tarballOf(t, chart, ballasts[chart]))
			charts.Content = append(charts.Content, yamlNode(t, fmt.Sprintf(
				`{name: %s, source: %[1]s.tgz, targetNamespace: default, values: {value: %[1]s, port: '{{ dig "port" 80 .Values }}'}}`, chart)))
		}
		config.Content = append(config.Content, yamlNode(t, "charts"), charts)
	})
}

func (b *behaviour) chartsAreInstalledWhenApplyEnds(t *testing.T) {
	b.change(t, func(c *clusterBlock) {
		c.Package = b.withCharts(t, "charts", map[string]int{"small": 0})
		c.Manifests = map[string]string{"own": helmChart("own", tarballOf(t, "own", 0), "value: own")}
	})
	for _, chart := range []string{"small", "own"} {
		equal(t, "the value of "+chart, b.configMapValue(t, chart), chart)
	}
}

func (b *behaviour) largeChartIsInstalled(t *testing.T) {
	soakOnly(t)
	b.restartsNothing(t, b.members, func() {
		b.change(t, func(c *clusterBlock) {
			c.Package = b.withCharts(t, "large", map[string]int{"small": 0, "large": 900 << 10})
		})
	})
	b.eventually(t, func() error {
		return errorUnless(b.configMapValue(t, "large") == "large", "the chart is not installed")
	})
	port := map[string]string{"k3s": "6443", "rke2": "9345"}[b.engine.distro]
	listing, err := b.kubectlOn(t, "c1", "--server", "https://"+net.JoinHostPort(b.lab.Hosts["c1"].Address, port), "--tls-server-name", "localhost", "get", "--raw", "/static/cargoship/")
	must(t, err)
	equal(t, "the list of served charts", listing, "")
}

func errorUnless(holds bool, text string) error {
	if holds {
		return nil
	}
	return errors.New(text)
}

func (b *behaviour) chartsThatCouldNotInstallAreRefused(t *testing.T) {
	for want, manifest := range map[string]string{
		"name of 51 characters": helmChart(strings.Repeat("n", 51), tarballOf(t, "n", 0), ""),
		"over the limit of 1.0": helmChart("heavy", tarballOf(t, "heavy", 800<<10), ""),
	} {
		b.refused(t, func(c *clusterBlock) { c.Manifests = map[string]string{"bad": manifest} }, want)
	}
}

func (b *behaviour) failedReleaseIsReportedAndKept(t *testing.T) {
	soakOnly(t)
	identity := func() string { return b.kubectl(t, "get", "configmap/small", "-o", "jsonpath={.metadata.uid}") }
	before := identity()
	withPort := func(port string) config {
		return b.applied.with(t, func(c *config) { c.Cluster.Values = "port: " + port })
	}
	b.ws.tryApply(t, withPort("70000")).mustRefuse(t, "Helm did not install HelmChart kube-system/", "Invalid value: 70000")
	mustSay(t, "the next plan", b.ws.plan(t, withPort("70000")).after(t).Changes["c1"], "wait for Helm")
	b.ws.tryApply(t, withPort(`""`)).mustRefuse(t, "it needs a port")
	b.change(t, func(c *clusterBlock) { c.Values = "port: 81" })
	equal(t, "the port", b.kubectl(t, "get", "service/small", "-o", "jsonpath={.spec.ports[0].port}"), "81")
	equal(t, "the release's ConfigMap", identity(), before)
}

func (b *behaviour) restartLeavesChartsUndrifted(t *testing.T) {
	const sum = `cat /var/lib/rancher/*/server/manifests/cargoship-small-chart.yaml | sha256sum`
	before := b.sh(t, "c1", sum)
	b.sh(t, "c1", `timeout 300 systemctl restart "$1"`, b.engine.live.serverUnit)
	b.kubectl(t, "get", "--raw", "/readyz")
	equal(t, "the chart's file", b.sh(t, "c1", sum), before)
	b.ws.tryPlan(t, b.applied, "-detailed-exitcode").mustSucceed(t)
}
