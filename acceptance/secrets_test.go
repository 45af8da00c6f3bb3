//go:build lab

package acceptance

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/lab"
)

// consumer is HCL that uses the ephemeral credentials, both ways, to make a ConfigMap each.
const consumer = `
variable "key" {
  type      = string
  ephemeral = true
}

ephemeral "cargoship_kubeconfig" "admin" {
  nodes      = cargoship_cluster.test.nodes
  cluster_id = CLUSTER_ID
}

resource "terraform_data" "consumer" {
  provisioner "local-exec" {
    command = <<-END
      set -e
      cd "$(mktemp -d "$PWD/consumer-XXXXXX")"
      printenv RAW >config; printenv CA >ca; printenv CERT >cert; printenv KEY >key
      KUBECTL --kubeconfig config --context test create configmap by-raw --from-literal value=made
      KUBECTL --server "$API" --certificate-authority ca --client-certificate cert --client-key key create configmap by-parts --from-literal value=made
    END
    environment = {
      RAW  = ephemeral.cargoship_kubeconfig.admin.raw
      API  = ephemeral.cargoship_kubeconfig.admin.host
      CA   = ephemeral.cargoship_kubeconfig.admin.cluster_ca_certificate
      CERT = ephemeral.cargoship_kubeconfig.admin.client_certificate
      KEY  = ephemeral.cargoship_kubeconfig.admin.client_key
    }
  }
}

data "cargoship_cluster_facts" "all" {
  hosts = { for key, node in cargoship_cluster.test.nodes : key => { address = node.address } }
}

output "facts" {
  value = data.cargoship_cluster_facts.all
}
`

// lockDown lets ops in with a new, encrypted key, and makes sudo ask for a password.
func (s *site) lockDown(t *testing.T, hosts []string, passphrase, password string) (key string) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	block, err := ssh.MarshalPrivateKeyWithPassphrase(private, "", []byte(passphrase))
	must(t, err)
	authorized, err := ssh.NewPublicKey(public)
	must(t, err)
	for _, host := range hosts {
		s.sh(t, host, `echo "$1" >/etc/ssh/authorized_keys/ops; echo "ops:$2" | chpasswd; echo 'ops ALL=(ALL) ALL' >/etc/sudoers.d/ops`,
			string(ssh.MarshalAuthorizedKey(authorized)), password)
	}
	return string(pem.EncodeToMemory(block))
}

// traceCommands logs the arguments of every program that a login starts on a host.
func (s *site) traceCommands(t *testing.T, host string) {
	t.Helper()
	s.sh(t, host, `pid=$(systemctl show -P MainPID ssh)
systemd-run -q strace -f -qq -e trace=execve -e signal=none -s 65536 -o /var/log/commands -p "$pid"
until grep -q 'TracerPid:.[1-9]' "/proc/$pid/status"; do sleep 0.1; done`)
}

type clusterFacts struct {
	Ready       bool      `json:"ready"`
	EtcdHealthy bool      `json:"etcd_healthy"`
	Expires     time.Time `json:"certificates_expire_at"`
	Nodes       map[string]struct {
		Role string `json:"role"`
		Name string `json:"node_name"`
	} `json:"nodes"`
}

func (w *workspace) facts(t *testing.T) (f clusterFacts) {
	t.Helper()
	must(t, json.Unmarshal([]byte(w.run("output", "-json", "facts").mustSucceed(t).stdout), &f))
	return f
}

func TestSecretsReachTheirUseAndNothingElse(t *testing.T) {
	t.Parallel()
	s, hosts := newSite(t, rancherEngine(t), "secrets", lab.Options{Controllers: 1, Workers: 1}), []string{"c1", "w1"}
	key := s.lockDown(t, hosts, secret+"-passphrase", secret+"-sudo")
	extra := strings.ReplaceAll(consumer, "KUBECTL", s.tool(t, "kubectl"))
	c := s.config(hosts...).with(t, func(c *config) {
		c.Provider.SSH = sshBlock{User: "ops", PrivateKey: "${var.key}", Passphrase: "${var.secret}-passphrase", SudoPassword: "${var.secret}-sudo"}
		c.Provider.Progress, c.Extra = s.path("progress.log"), strings.Replace(extra, "CLUSTER_ID", clusterAddress+".id", 1)
		c.Provider.ReceiptPath = s.path("{command}.json")
		c.Cluster.ValuesWO, c.Cluster.EngineConfigWO = "password: ${var.secret}-value", s.engine.secretConfig
		c.Cluster.Registries = map[string]registryBlock{
			testRegistry: {Username: "puller", Password: "${var.secret}-password"}, "other.cargoship.test": {Token: "${var.secret}-bearer"},
		}
	})
	ws := s.workspace(t, "main", c)
	writeFile(t, filepath.Join(ws.dir, "key.auto.tfvars"), "key = "+toJSON(t, key), 0o600)
	for _, host := range hosts {
		s.traceCommands(t, host)
	}

	p := ws.plan(t, c)
	printed := []string{p.String(), ws.run("apply", planFile).mustSucceed(t).String()}
	equal(t, "made with raw", s.configMapValue(t, "by-raw"), "made")
	equal(t, "made with the parts", s.configMapValue(t, "by-parts"), "made")
	f := ws.facts(t)
	equal(t, "facts", fmt.Sprint(f.Ready, f.EtcdHealthy, f.Nodes), "true true map[c1:{controller c1} w1:{worker w1}]")
	equal(t, "certificates expire within 13 months", f.Expires.After(time.Now()) && f.Expires.Before(time.Now().AddDate(1, 1, 0)), true)

	// This plan opens the credentials, which the first could not yet.
	s.onlyReads(t, hosts, func() { printed = append(printed, ws.plan(t, c).String()) })
	ws.tryPlan(t, c.with(t, func(c *config) { c.Extra = strings.Replace(extra, "CLUSTER_ID", `"another"`, 1) })).mustRefuse(t, `not "another"`)

	admin, err := distro.ParseKubeconfig([]byte(s.sh(t, "c1", `cat "$1"`, s.engine.adminKubeconfig)))
	must(t, err)
	middle := func(text string) string { return strings.Split(text, "\n")[2] }
	secrets := []string{secret, "cHVsbGVyO", middle(key), middle(admin.ClientKey), base64.StdEncoding.EncodeToString([]byte(admin.ClientKey))[60:120]}
	ws.mustHoldNo(t, secrets, printed...)

	// The engine quotes the value that it rejects, and its journal is shown.
	broken := c.with(t, func(c *config) { c.Cluster.Timeout, c.Cluster.EngineConfigWO = "30s", s.engine.rejectedSecretConfig })
	printed = append(printed, ws.plan(t, broken).String())
	failed := ws.run("apply", planFile)
	failed.mustRefuse(t, "<redacted>")
	printed = append(printed, failed.String(), readFile(t, c.Provider.Progress), readFile(t, s.path("create.json")), readFile(t, s.path("update.json")))
	for _, host := range hosts {
		commands := s.sh(t, host, "cat /var/log/commands")
		equal(t, "the commands on "+host+" were traced", strings.Contains(commands, `"sync"`), true)
		printed = append(printed, commands)
	}
	ws.mustHoldNo(t, secrets, printed...)

	ws.write(t, c.with(t, func(c *config) {
		c.Extra = extra[:strings.Index(extra, "ephemeral \"")] + extra[strings.Index(extra, "data \"cargo"):]
	}))
	s.sh(t, "c1", `systemctl stop "$1"`, s.engine.live.serverUnit)
	ws.run("apply", "-auto-approve", "-refresh-only").mustSucceed(t)
	equal(t, "ready with a stopped controller", ws.facts(t).Ready, false)
}
