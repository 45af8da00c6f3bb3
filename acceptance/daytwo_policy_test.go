//go:build lab

package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

// policyKeys takes the resource to audit, and the pod security level.
const policyKeys = `audit: {rules: [{level: Metadata, resources: [{resources: [%s]}], namespaces: [default]}]}
podSecurity:
  plugins:
    - name: PodSecurity
      configuration:
        apiVersion: pod-security.admission.config.k8s.io/v1
        kind: PodSecurityConfiguration
        defaults: {enforce: %s}
        exemptions: {namespaces: [kube-system]}
`

// policies switches auditing and pod security on, changes both, and switches
// them off. A change leaves the API server's flags as they are.
func (y *years) policies(t *testing.T) {
	for _, p := range [][2]string{{"configmaps", "privileged"}, {"secrets", "baseline"}} {
		audited, level := p[0], p[1]
		y.rollPolicies(t, y.editedPackage(t, level, func(config *yaml.Node, _ func(string, string)) {
			keys := yamlNode(t, fmt.Sprintf(policyKeys, audited, level))
			if !slices.ContainsFunc(config.Content, func(key *yaml.Node) bool { return key.Value == "engine" }) {
				config.Content = append(config.Content, yamlNode(t, "engine: {}").Content...)
			}
			engine := field(t, config, "engine")
			engine.Content = append(engine.Content, keys.Content...)
		}), level == "baseline")
		for _, host := range y.controllers {
			for _, resource := range []string{"configmaps", "secrets"} {
				_, err := y.kubectlOn(t, host, "get", "--ignore-not-found", resource, level+"-"+resource)
				must(t, err)
			}
			logged := y.sh(t, host, `grep -o "$1-[a-z]*" "$2" | sort -u`, level, y.live.auditLog)
			equal(t, "requests in the audit log of "+host, logged, level+"-"+audited)
		}
	}
	y.rollPolicies(t, y.pkg, false)
}

func (y *years) rollPolicies(t *testing.T, pkg string, enforced bool) {
	t.Helper()
	y.restarts(t, 1, y.controllers, func() {
		y.change(t, y.controllers, func(c *config) { c.Cluster.Package = pkg })
	})
	for _, host := range y.controllers {
		_, err := y.kubectlOn(t, host, "run", "root", "--dry-run=server", "--image", "x", "--overrides", `{"spec":{"hostPID":true}}`)
		if (err != nil) != enforced || err != nil && !strings.Contains(err.Error(), "PodSecurity") {
			t.Errorf("a privileged pod on %s: got %v, and PodSecurity should refuse it: %v", host, err, enforced)
		}
	}
}
