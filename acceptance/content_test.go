//go:build lab

package acceptance

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

const contentConfig = `    files:
      - {source: motd, target: /etc/greeting, template: true}
      - {source: extra, target: /etc/extra, selector: {when: .extra}}
    imageConfig: {path: /var/lib/rancher/PRODUCT/agent/images, images: ["example.test/app:1"]}
    engine:
      config: {kubelet-arg: ["max-pods={{ .Values.pods }}"], etcd-snapshot-retention: 7}
      audit: {rules: [{level: Metadata, resources: [{resources: [configmaps]}], namespaces: [default]}]}
      podSecurity:
        plugins:
          - name: PodSecurity
            configuration: {apiVersion: pod-security.admission.config.k8s.io/v1, kind: PodSecurityConfiguration, defaults: {enforce: restricted}}
`

const contentCharts = `      manifest: {coredns: {replicas: 1}}
    charts: [{name: app, source: app.tgz, values: {password: "{{ .Values.password }}"}}]
`

func signingKey(t *testing.T) (*ecdsa.PrivateKey, string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	der, err := x509.MarshalPKIXPublicKey(key.Public())
	must(t, err)
	return key, string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))
}

func TestHandmadePackageInstallsAllItCarries(t *testing.T) {
	soakOnly(t)
	t.Parallel()
	headers := map[string]string{"k3s": "apiVersion: colonel-byte.dev/v1alpha1\nkind: Distro", "rke2": "apiVersion: zarf.dev/v1alpha1\nkind: ZarfDistro"}
	for _, e := range sample("rke2") {
		if header := headers[e.distro]; header != "" {
			t.Run(e.distro, func(t *testing.T) {
				t.Parallel()
				packageContent(t, newSite(t, e, "content", lab.Options{Controllers: 2, Workers: 1}), header)
			})
		}
	}
}

func packageContent(t *testing.T, s *site, header string) {
	key, publicKey := signingKey(t)
	base := strings.ReplaceAll(contentConfig, "PRODUCT", s.engine.distro)
	pkg := &handmade{
		header: header, key: key, config: base + contentCharts,
		values: `{files: [values/0-values.yaml], schema: values/values.schema.json, mappings: [{source: .retention, target: .config.etcd-snapshot-retention}]}`,
		entries: map[string]string{
			"files/0/greeting": "hello {{ .Values.name }} at {{ .Cluster.LoadBalancer }}", "files/1/extra": "extra", "charts/0/app.tgz": tarballOf(t, "app", 0),
			"values/0-values.yaml":      "{name: world, pods: 50, extra: false, password: none}",
			"values/values.schema.json": `{"type": "object", "properties": {"pods": {"type": "integer"}}}`,
		},
	}
	pkg.addImage(t, "example.test/app:1")
	hosts := []string{"c1", "c2", "w1"}
	c := s.config(hosts...).with(t, func(c *config) {
		c.Cluster.Package, c.Cluster.PublicKey = pkg.write(t, s, "full"), publicKey
		c.Cluster.Values, c.Cluster.ValuesWO = "\ufeff---\r\nname: lab\r\npods: 60\r\nretention: 9\r\n", "password: ${var.secret}"
		c.Cluster.EngineConfig, c.Cluster.EngineConfigWO = "warp-drive: true", "token: ${var.secret}-token"
	})
	ws := s.workspace(t, "main", c)

	s.onlyReads(t, hosts, func() {
		_, otherKey := signingKey(t)
		for want, edit := range map[string]func(*clusterBlock){
			"signature":                      func(c *clusterBlock) { c.PublicKey = otherKey },
			`\bpods\b.*integer`:              func(c *clusterBlock) { c.Values = "pods: many" },
			`nearest is "tls-san"`:           func(c *clusterBlock) { c.EngineConfig = "tls-sans: [typo.test]" },
			"token is a secret":              func(c *clusterBlock) { c.EngineConfig = "token: abc" },
			"cluster-cidr must be the same":  func(c *clusterBlock) { c.Hosts["c2"].EngineConfig = "cluster-cidr: 10.9.0.0/16" },
			"node-name cannot be set: set h": func(c *clusterBlock) { c.EngineConfig = "node-name: x" },
		} {
			ws.tryApply(t, c.with(t, func(c *config) { edit(&c.Cluster) })).mustRefuse(t, want)
		}
	})

	p := ws.plan(t, c)
	p.mustWarn(t, `"warp-drive" is not a known key`)
	applied := ws.run("apply", planFile).mustSucceed(t)
	s.mustHaveNodes(t, hosts...)
	ws.emptyPlan(t, c)
	ws.mustHoldNo(t, []string{secret, s.sh(t, "c1", `cat "${1%/*}/agent-token"`, s.engine.configFile)}, p.String(), applied.String())

	data := "/var/lib/rancher/" + s.engine.distro
	holds := func(host, file, text string, want bool) {
		t.Helper()
		equal(t, fmt.Sprintf("%s on %s has %q", file, host, text), strings.Contains(s.sh(t, host, `cat $1`, file), text), want)
	}
	for _, host := range hosts {
		equal(t, "template", s.sh(t, host, "cat /etc/greeting; ls /etc/extra 2>/dev/null || :"), "hello lab at "+s.lab.LoadBalancer)
		holds(host, data+"/agent/images/*.tar", "example.test/app:1", true)
		holds(host, s.engine.configFile, "max-pods=60", true)
		holds(host, s.engine.configFile, "etcd-snapshot-retention: 9", host != "w1")
		holds(host, "/etc/rancher/"+s.engine.distro+"/*", secret+"-token", host != "w1")
	}
	equal(t, "chart's values", strings.Contains(s.kubectl(t, "-n", "kube-system", "get", "helmchart", "app", "-o", "jsonpath={.spec.valuesContent}"), secret), true)
	admin := s.sh(t, "c1", `cat "$1"`, s.engine.adminKubeconfig)
	if _, err := s.kubectlWith(t, admin, "--server", s.endpoint(), "run", "root", "--image", "x", "--overrides", `{"spec":{"hostPID":true}}`); err == nil || !strings.Contains(err.Error(), "PodSecurity") {
		t.Errorf("a privileged pod: got %v, want it refused by PodSecurity", err)
	}
	s.sh(t, "c1", `test -e "$1/server/logs/audit.log"`, data)

	// The user's own override has the same suffix as ours.
	const theirs = "apiVersion: helm.cattle.io/v1\nkind: HelmChartConfig\nmetadata: {name: traefik, namespace: kube-system}\nspec: {valuesContent: 'a: 1'}\n"
	const list = `cd "$1/server/manifests" && ls`
	kept := map[string]string{}
	for _, host := range hosts[:2] {
		s.sh(t, host, `printf %s "$2" >"$1/server/manifests/traefik-config.yaml"`, data, theirs)
		s.sh(t, host, list+" coredns-config.yaml cargoship-app-chart.yaml", data)
		kept[host] = s.sh(t, host, list+" | grep -vx -e coredns-config.yaml -e cargoship-app-chart.yaml", data)
	}
	s.kubectl(t, "-n", "kube-system", "get", "helmchartconfig", "traefik", "coredns")
	pkg.config = base
	delete(pkg.entries, "charts/0/app.tgz")
	c.Cluster.Package = pkg.write(t, s, "chartless")
	equal(t, "disrupted_hosts", toJSON(t, ws.plan(t, c).after(t).Disrupted), "[]")
	ws.run("apply", planFile).mustSucceed(t)
	for host, want := range kept {
		equal(t, "manifests on "+host, s.sh(t, host, list, data), want)
	}
	s.eventually(t, func() error { // once its release is uninstalled
		objects := s.kubectl(t, "-n", "kube-system", "get", "--ignore-not-found", "-o", "name", "helmchart/app", "helmchartconfig/coredns", "helmchartconfig/traefik")
		return errorUnless(objects == "helmchartconfig.helm.cattle.io/traefik", "these are left: "+objects)
	})
	ws.emptyPlan(t, c)
}
