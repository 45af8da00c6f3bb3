//go:build lab

package acceptance

import (
	"encoding/base64"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"filippo.io/age"

	"terraform-provider-cargoship/lab"
)

// planted is the value of a Secret that only the cluster and its backups hold.
const planted = "planted-5b0e77"

// disaster is a cluster with backups, and what befalls it.
type disaster struct {
	*years
	key *age.X25519Identity
	// backup has the objects from before, and kubeconfig is the administrator's of that time.
	backup, kubeconfig string
}

// newDisaster has yet to create the cluster.
func newDisaster(t *testing.T, e engine, name string, opts lab.Options, controllers ...string) *disaster {
	s := newSite(t, e, name, opts)
	key, err := age.GenerateX25519Identity()
	must(t, err)
	members := append(slices.Clone(controllers), "w1")
	d := &disaster{years: &years{life: &life{site: s, members: members}, live: e.live, controllers: controllers}, key: key}
	d.applied = s.config(members...).with(t, func(c *config) {
		c.Provider.Progress = s.path("progress.log")
		c.Cluster.Timeout, c.Cluster.Manifests = "6m", map[string]string{"first": configMap("first", "one")}
		c.Cluster.Backup = &backupBlock{To: s.path("backups"), Recipients: []string{key.Recipient().String()}}
		for _, host := range controllers {
			c.Cluster.Hosts[host].InstanceID = "first"
		}
	})
	d.ws = s.workspace(t, "main", d.applied)
	d.ws.env = []string{
		"CARGOSHIP_BACKUP_IDENTITY=" + key.String(),
		"AWS_ACCESS_KEY_ID=" + lab.BucketKey, "AWS_SECRET_ACCESS_KEY=" + lab.BucketSecret, "AWS_EC2_METADATA_DISABLED=true",
	}
	return d
}

// create makes the cluster, and writes what must outlast everything.
func (d *disaster) create(t *testing.T) {
	d.ws.apply(t, d.applied)
	d.uid, d.kubeconfig = d.clusterUID(t), d.sh(t, "c1", `cat "$1"`, d.engine.adminKubeconfig)
	d.write(t, "before")
	d.kubectl(t, "create", "secret", "generic", "kept", "--from-literal", "value="+planted)
}

func (y *years) write(t *testing.T, name string) {
	t.Helper()
	y.kubectl(t, "create", "configmap", name, "--from-literal", "value=written")
}

// backups runs a subcommand of backup, and returns what it prints as its result.
func (d *disaster) backups(t *testing.T, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(d.ctx, providerBinary, append([]string{"backup"}, args...)...)
	cmd.Env, cmd.Stderr = slices.Concat(os.Environ(), d.ws.env, []string{"HOME=" + d.path("home"), "SSH_AUTH_SOCK="}), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func (d *disaster) backUp(t *testing.T, to string, args ...string) string {
	t.Helper()
	return d.backups(t, append([]string{
		"create", "ssh://ops@" + d.lab.Hosts[d.witness].Address, "-i", d.lab.KeyPath, "--to", to, "--recipient", d.key.Recipient().String(),
	}, args...)...)
}

// listed are the cluster's backups, newest first.
func (d *disaster) listed(t *testing.T) (locations []string) {
	t.Helper()
	for line := range strings.Lines(d.backups(t, "list", d.applied.Cluster.Backup.To)) {
		locations = append(locations, strings.Fields(line)[0])
	}
	return locations
}

func (d *disaster) revision(t *testing.T) int {
	t.Helper()
	var list struct {
		Metadata struct{ ResourceVersion string }
	}
	must(t, json.Unmarshal([]byte(d.kubectl(t, "get", "--raw", "/api/v1/namespaces")), &list))
	revision, err := strconv.Atoi(list.Metadata.ResourceVersion)
	must(t, err)
	return revision
}

// restore reviews and applies a restore, after which the cluster is these hosts.
func (d *disaster) restore(t *testing.T, members string, edit func(*clusterBlock)) plan {
	t.Helper()
	d.applied = d.applied.with(t, func(c *config) { edit(&c.Cluster) })
	p := d.ws.plan(t, d.applied)
	d.ws.run("apply", planFile).mustSucceed(t)
	t.Log(p.stdout[strings.Index(p.stdout, "Warning: "):], readFile(t, d.applied.Provider.Progress))
	d.mustBeRestored(t, members)
	for _, host := range d.controllers {
		equal(t, "effects of "+host+" have restore", slices.Contains(p.after(t).Effects[host], "restore"), true)
	}
	return p
}

// mustBeRestored reads the data back as a client from before would.
func (d *disaster) mustBeRestored(t *testing.T, members string) {
	t.Helper()
	must(t, os.Truncate(d.applied.Provider.Progress, 0))
	d.members = strings.Fields(members)
	d.controllers = slices.DeleteFunc(slices.Clone(d.members), func(host string) bool { return host[0] != 'c' })
	d.witness = d.controllers[0]
	d.whole(t)
	d.settled(t)
	for _, host := range d.controllers {
		value, err := d.kubectlWith(t, d.kubeconfig, "--server", "https://"+d.lab.Hosts[host].Address+":6443", "get", "secret/kept", "-o", "jsonpath={.data.value}")
		must(t, err)
		equal(t, "the Secret on "+host, value, base64.StdEncoding.EncodeToString([]byte(planted)))
	}
	equal(t, "a write from before", d.configMapValue(t, "before"), "written")
}
