//go:build lab

package acceptance

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
)

func (y *years) configSync(t *testing.T) {
	y.refused(t, func(c *clusterBlock) { c.EngineConfig += y.live.podCIDR }, "cannot change on a live cluster", "10.99.0.0/16")

	const newName = "balancer.cargoship.test"
	movable := y.engine.distro != kubeadm.distro
	for _, host := range y.members {
		y.sh(t, host, `echo "$1 $2" >>/etc/hosts`, y.lab.LoadBalancer, newName)
	}
	y.restarts(t, 1, y.members, func() {
		p, planned := y.change(t, y.members, func(c *config) {
			c.Cluster.EngineConfig, c.Cluster.TLSSAN = fmt.Sprintf(y.live.maxPods, 70)+y.live.eventTTL, []string{extraSAN}
			c.Cluster.Registries[testRegistry] = registryBlock{Username: "puller", Password: "${var.secret}-rotated"}
			if movable {
				c.Cluster.LoadBalancer, c.Cluster.TLSSAN = newName, append(c.Cluster.TLSSAN, y.lab.LoadBalancer)
			}
		})
		equal(t, "disrupted_hosts", strings.Join(planned.Disrupted, " "), strings.Join(y.members, " "))
		p.mustMatchOutput(t, `\+.{0,8}`+y.live.podsText+"70")
		y.ws.mustHoldNo(t, []string{secret, "cHVsbGVyO"}, p.String()) // the second begins "puller:" in base64
	})
	for _, host := range y.members {
		y.sh(t, host, `grep -q "${1}70" "$2"`, y.live.podsText, y.live.podsFile)
	}
	for _, host := range y.controllers {
		y.sh(t, host, `pgrep -f 'kube-apiserver .*--event-[t]tl=2h' || journalctl -u 'k3s*' | grep 'Running kube-apiserver .*--event-[t]tl=2h'`) // k3s embeds it
	}
	y.tlsSAN(t)
	if movable {
		y.sh(t, "w1", `grep -q "^server: https://$1:" "$2"`, newName, y.live.workerFile)
	}

	// Each controller was back before the next went down.
	progress := readFile(t, y.applied.Provider.Progress)
	events := regexp.MustCompile(`c\d: sync (started|done)`).FindAllString(progress, -1)
	for i := 0; i+1 < len(events); i += 2 {
		equal(t, "after "+events[i], events[i+1], events[i][:2]+": sync done")
	}
}

func (y *years) badFlag(t *testing.T) {
	bad := y.applied.with(t, func(c *config) {
		c.Cluster.EngineConfig, c.Cluster.Timeout = fmt.Sprintf(y.live.maxPods, 70)+y.live.badFlag, patience("40s")
	})
	y.restarts(t, 0, y.members[1:], func() {
		y.ws.tryApply(t, bad).mustRefuse(t, `"Update controllers" failed`, `Host c1:`, "no-such-flag.*taken back")
		y.change(t, nil, asIs)
	})
	y.whole(t)
}

// backdate signs c1's certificate again, to expire after so many days.
func (y *years) backdate(t *testing.T, days int) {
	read := func(path string) []byte { return []byte(y.sh(t, "c1", `cat "$1"`, path)) }
	ca, err := tls.X509KeyPair(read(y.live.issuer+".crt"), read(y.live.issuer+".key"))
	must(t, err)
	leaf := y.certificate(t)
	leaf.NotAfter = time.Now().AddDate(0, 0, days)
	leaf.NotBefore, leaf.SignatureAlgorithm = leaf.NotAfter.AddDate(-1, 0, 0), x509.UnknownSignatureAlgorithm
	der, err := x509.CreateCertificate(rand.Reader, leaf, ca.Leaf, leaf.PublicKey, ca.PrivateKey)
	must(t, err)
	y.sh(t, "c1", `printf %s "$2" >"$1.crt"`, y.live.certificate, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})))
}

func (y *years) certificate(t *testing.T) *x509.Certificate {
	block, _ := pem.Decode([]byte(y.sh(t, "c1", `cat "$1.crt"`, y.live.certificate)))
	cert, err := x509.ParseCertificate(block.Bytes)
	must(t, err)
	return cert
}

func (y *years) certificates(t *testing.T) {
	y.backdate(t, 45)
	y.ws.tryPlan(t, y.applied, "-detailed-exitcode").mustSucceed(t).mustWarn(t, "Certificates expire soon.*Host c1")

	y.backdate(t, 10)
	y.sh(t, "c1", `cp "$1.crt" "$1-backup.crt"`, y.live.certificate) // nothing renews this one
	_, planned := y.change(t, []string{"c1"}, asIs)
	mustSay(t, "the change", planned.Changes["c1"], "renew certificates")
	equal(t, "it has most of a year left", time.Until(y.certificate(t).NotAfter) > 300*24*time.Hour, true)
}
