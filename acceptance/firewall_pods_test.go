//go:build lab

package acceptance

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Of the ports that testdata/firewall/engine.sh publishes, the configuration
// opens 8001, 30001, 30002 and 30004, and denies 30002.
const (
	publishedPorts = "8001 8002 30001 30002 30003 30004 30005"
	admittedPorts  = "8001 30001 30004"
)

func (g *guarded) service(host string) string { return "10.43." + g.number(host) + ".1" }

func (g *guarded) publish(t *testing.T) {
	t.Helper()
	for _, host := range g.members {
		g.sh(t, host, readFile(t, "testdata/firewall/engine.sh"), g.pod(host), g.ipv4(host))
	}
}

// mustBePublished fails unless just these of the published ports answer on each member.
func (g *guarded) mustBePublished(t *testing.T, from, ports string) {
	t.Helper()
	got := g.sh(t, from, `PORTS="`+publishedPorts+`" python3 /opt/ports.py "$@"`, addresses(g.members, g.ipv4)...)
	equal(t, "published ports that answer "+from, got, strings.Join(slices.Repeat([]string{ports}, len(g.members)), "|"))
}

func (g *guarded) guardsPods(t *testing.T) {
	g.publish(t)
	g.mustBePublished(t, "w4", admittedPorts)
	for _, host := range g.members {
		g.sh(t, "w4", `ip route add "$1" via "$2"`, g.service(host), g.ipv4(host))
	}
	g.mustReach(t, "w4", "", append(addresses(g.members, g.pod), addresses(g.members, g.service)...)...)
	for i, host := range g.members {
		next := g.members[(i+1)%len(g.members)]
		equal(t, "published ports of "+host+" that answer "+next, g.sh(t, next, `PORTS="`+publishedPorts+`" python3 /opt/ports.py "$1"`, g.ipv4(host)), publishedPorts)
		// The replies come from a stranger, and are routed to the pod.
		equal(t, "from a pod on "+host+" to a stranger", g.fromPod(t, host, g.ipv4("w4")), allPorts)
	}
}

func (g *guarded) fromPod(t *testing.T, host, target string) string {
	t.Helper()
	return g.sh(t, host, `nsenter -n -t "$(pgrep -nf '^python3 /opt/ports.py' -P "$(systemctl show -P MainPID listen)")" python3 /opt/ports.py "$1"`, target)
}

var engineChains = regexp.MustCompile(`KUBE-\S*|CNI-\S*|CILIUM_\S*|FLANNEL-\S*|cali-\S*`)

// keepsLookalikes runs an uninstall between adding rules like an engine's and the engine's own.
func (g *guarded) keepsLookalikes(t *testing.T, uninstall func()) {
	t.Helper()
	g.publish(t)
	before := addresses(g.members, func(host string) string {
		return g.sh(t, host, readFile(t, "testdata/firewall/lookalikes.sh")+"iptables -t mangle -S")
	})
	uninstall()
	for i, host := range g.members {
		equal(t, "the site's rules on "+host, g.sh(t, host, "iptables -t mangle -S"), before[i])
		equal(t, "the engine's chains on "+host, strings.Join(engineChains.FindAllString(g.sh(t, host, "iptables -S; iptables -t nat -S"), -1), " "), "")
	}
}
