//go:build lab

package acceptance

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/lab"
)

// patientTimeout is a connect_timeout that a loaded machine does not reach.
const patientTimeout = "2m"

var transports = []string{"native", "openssh"}

// access is two bare hosts: w1, which the scenarios log in to, and c1, its bastion.
type access struct {
	*site
	ws              *workspace
	target, bastion string
}

func TestSSHAsPeopleHaveIt(t *testing.T) {
	t.Parallel()
	s := newSite(t, rancher("k3s"), "ssh", lab.Options{Controllers: 1, Workers: 1})
	a := &access{site: s, ws: s.workspace(t, "main", s.config("c1")), target: s.lab.Hosts["w1"].Address, bastion: s.lab.Hosts["c1"].Address}
	s.sh(t, "w1", `ssh-keygen -q -t rsa -b 2048 -N '' -f /etc/ssh/ssh_host_rsa_key`)
	// w1 plays many hosts, each of which would have a MaxStartups of its own.
	s.configureSSHD(t, "w1", "HostKey /etc/ssh/ssh_host_rsa_key", "Port 22", "Port 2222", "MaxStartups 200")

	for _, scenario := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"agent", a.agent},
		{"encrypted key", a.encryptedKey},
		{"ephemeral key", a.ephemeralKey},
		{"user certificate", a.userCertificate},
		{"one known key type", a.oneKnownKeyType},
		{"host certificate", a.hostCertificate},
		{"revoked key", a.revokedKey},
		{"names and ports", a.namesAndPorts},
		{"IPv6", a.ipv6},
		{"ssh_config proxies", a.configuredProxies},
		{"ssh_config cannot turn checks off", a.checksStayOn},
		{"no prompts", a.noPrompts},
		{"password login", a.passwordLogin},
		{"sudo password", a.sudoPassword},
		{"sudo refuses", a.sudoRefuses},
		{"silent host", a.silentHost},
		{"unfit data directory", a.unfitDataDirectory},
		{"shared bastion", a.sharedBastion},
		{"pinned bastion", a.pinnedBastion},
	} {
		t.Run(scenario.name, func(t *testing.T) {
			s.sshConfig(t, "")
			s.knownHosts(t)
			scenario.run(t)
		})
	}
}

// login is an entry in the hosts of cargoship_cluster_facts, or its bastion.
type login struct {
	Address   string `json:"address"`
	Port      int    `json:"port,omitempty"`
	User      string `json:"user,omitempty"`
	Transport string `json:"transport,omitempty"`
	HostKey   string `json:"host_key,omitempty"`
	Bastion   *login `json:"bastion,omitempty"`
}

type logins map[string]login

// onBoth has each login once per transport, as "KEY-TRANSPORT".
func (l logins) onBoth() logins {
	both := logins{}
	for key, entry := range l {
		for _, entry.Transport = range transports {
			both[key+"-"+entry.Transport] = entry
		}
	}
	return both
}

func (a *access) direct() logins { return logins{"direct": {Address: a.target}}.onBoth() }

func (a *access) directAndBehind() logins {
	return logins{"direct": {Address: a.target}, "behind": {Address: a.target, Bastion: &login{Address: a.bastion}}}.onBoth()
}

func (a *access) ops() sshBlock { return sshBlock{User: "ops", KeyPath: a.lab.KeyPath} }

// attempt is a plan that read facts, and the keys of the hosts that gave them.
type attempt struct {
	result
	tried, reached []string
}

var reachedOutput = regexp.MustCompile(`reached = "(.*)"`)

func (w *workspace) logIn(t *testing.T, ssh sshBlock, hosts logins) attempt {
	t.Helper()
	const module = `terraform {
  required_providers {
    cargoship = { source = %q }
  }
}

variable "secret" {
  type      = string
  ephemeral = true
}

provider "cargoship" {
%s}

data "cargoship_cluster_facts" "all" {
  hosts = %s
}

output "reached" {
  value = join(" ", [for key, node in data.cargoship_cluster_facts.all.nodes : key if node.hostname == "w1"])
}
`
	provider := attributesOf(t, providerBlock{SSH: ssh, ConnectTimeout: patientTimeout, Progress: "off"})
	writeFile(t, filepath.Join(w.dir, "main.tf"), fmt.Sprintf(module, providerSource, provider, toJSON(t, hosts)), 0o644)
	r := w.run("plan", "-out", planFile).mustSucceed(t)
	match := reachedOutput.FindStringSubmatch(r.stdout)
	if match == nil {
		t.Fatalf("no output in %s", r)
	}
	return attempt{r, slices.Sorted(maps.Keys(hosts)), strings.Fields(match[1])}
}

func (a attempt) mustReachAll(t *testing.T) {
	t.Helper()
	if !slices.Equal(a.reached, a.tried) {
		t.Errorf("reached %v of %v in %s", a.reached, a.tried, a.result)
	}
}

// mustReachNone fails unless every host is named with the cause.
func (a attempt) mustReachNone(t *testing.T, cause string) {
	t.Helper()
	if len(a.reached) > 0 {
		t.Errorf("reached %v in %s", a.reached, a.result)
	}
	for _, key := range a.tried {
		a.mustWarn(t, `\b`+key+`\b[^:]*: `+cause)
	}
}

// withEnvironment is the same workspace, with more variables for the CLI.
func (w *workspace) withEnvironment(t *testing.T, variables ...string) *workspace {
	t.Helper()
	var exports strings.Builder
	for _, variable := range variables {
		exports.WriteString("export " + remote.Quote(variable) + "\n")
	}
	changed := *w
	changed.cli = writeFile(t, filepath.Join(t.TempDir(), "tofu"), strings.Replace(readFile(t, w.cli), "\nHOME=", "\n"+exports.String()+"HOME=", 1), 0o755)
	return &changed
}

// sshConfig writes ~/.ssh/config. Its last lines keep ssh from the keys and known_hosts of whoever runs the tests.
func (s *site) sshConfig(t *testing.T, text string) {
	t.Helper()
	dir := s.path("home", ".ssh")
	writeFile(t, filepath.Join(dir, "config"),
		fmt.Sprintf("%s\nHost *\nIdentityFile %q\nUserKnownHostsFile %q\n", text, filepath.Join(dir, "none"), filepath.Join(dir, "known_hosts")), 0o600)
}

func (s *site) knownHosts(t *testing.T, lines ...string) (path string) {
	t.Helper()
	return writeFile(t, s.path("home", ".ssh", "known_hosts"), strings.Join(lines, "\n")+"\n", 0o600)
}

func (s *site) configureSSHD(t *testing.T, host string, lines ...string) {
	t.Helper()
	s.sh(t, host, `printf '%s\n' "$@" >>/etc/ssh/sshd_config.d/test.conf; systemctl reset-failed ssh; systemctl restart ssh`, lines...)
}

// counter returns a function that tells how many of a host's journal lines have matched since.
func (s *site) counter(t *testing.T, host, pattern string) func() int {
	t.Helper()
	count := func() int {
		n, err := strconv.Atoi(s.sh(t, host, `journalctl --sync; journalctl -q -o cat | grep -cE "$1" || :`, pattern))
		must(t, err)
		return n
	}
	before := count()
	return func() int { return count() - before }
}
