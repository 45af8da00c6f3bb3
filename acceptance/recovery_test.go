//go:build lab

package acceptance

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"

	"terraform-provider-cargoship/lab"
)

// TestRecovery follows the recovery guide, on three controllers that encrypt their Secrets and back up to a bucket.
func TestRecovery(t *testing.T) {
	t.Parallel()
	for _, e := range sample("upstream") {
		t.Run(e.distro, func(t *testing.T) {
			t.Parallel()
			e.addOns = soak() && e.distro == kubeadm.distro
			d := newDisaster(t, e, "recovery", lab.Options{Controllers: 3, Workers: 2}, "c1", "c2", "c3")
			for _, stage := range []struct {
				name string
				run  func(*testing.T)
			}{
				{"backups are taken, listed and pruned", d.takesBackups},
				{"what cannot be restored is refused at plan", d.refusals},
				{"rollback", d.rollsBack},
				{"a restore happens once", d.once},
				{"two of three controllers are gone", d.losesQuorum},
				{"every controller is gone", d.rebuilds},
				{"no secret has leaked", d.leaksNothing},
			} {
				if !t.Run(stage.name, stage.run) {
					return
				}
			}
		})
	}
}

const encryptionKey = "dGhlLWtleS1vZi10aGUtcmVjb3ZlcnktdGVzdC0wMDE="

func (d *disaster) takesBackups(t *testing.T) {
	bucket, err := d.lab.StartBucket(d.ctx, "clusters/test")
	must(t, err)
	c := &d.applied.Cluster
	c.Backup.To, c.EngineConfig = bucket, "secrets-encryption: true"
	if d.engine.distro == kubeadm.distro {
		c.EngineConfig = "apiServer: {extraArgs: [{name: encryption-provider-config, value: /etc/kubernetes/pki/encryption.yaml}]}"
		d.sh(t, "c1", `mkdir -p /etc/kubernetes/pki; echo "$1" >/etc/kubernetes/pki/encryption.yaml`, `apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources: [{resources: [secrets], providers: [{aescbc: {keys: [{name: one, secret: "`+encryptionKey+`"}]}}]}]`)
	}
	d.create(t)
	ofCreate := d.listed(t)
	equal(t, "backups after the create", len(ofCreate), 1)
	if d.engine.addOns {
		d.network().deploy(t)
	}
	snapshots := d.sh(t, "c1", `ls "$1"`, d.live.snapshots)
	second := d.backUp(t, bucket)
	equal(t, "backups", fmt.Sprint(d.listed(t)), fmt.Sprint([]string{second, ofCreate[0]}))
	d.backup = d.backUp(t, bucket, "--keep", "2")
	equal(t, "backups after pruning", fmt.Sprint(d.listed(t)), fmt.Sprint([]string{d.backup, second}))
	equal(t, "snapshots on the controller", d.sh(t, "c1", `ls "$1"`, d.live.snapshots), snapshots)
	mustSay(t, "the backup's description", d.backups(t, "verify", d.backup), d.uid, d.engine.distro, "verified", d.lab.Hosts["w1"].Address)
}

func (d *disaster) network() *networked { return &networked{site: d.site} }

func (d *disaster) refusals(t *testing.T) {
	local := d.backUp(t, d.path("local"))
	whole := readFile(t, local)
	from := func(location string) func(*clusterBlock) {
		return func(c *clusterBlock) { c.Restore = &restoreBlock{From: location} }
	}
	d.onlyReads(t, []string{"c1", "w1"}, func() {
		d.refused(t, from(writeFile(t, d.path("cut.backup"), whole[:len(whole)-1], 0o600)), "cut short or altered")
		d.refused(t, from(writeFile(t, d.path("altered.backup"), whole[:len(whole)-99]+"altered"+whole[len(whole)-92:], 0o600)), "cut short or altered")
		d.refused(t, func(c *clusterBlock) { c.Restore, c.Package = &restoreBlock{From: local}, d.release(t, "new") }, "does not fit", "the data is from")
		d.refused(t, func(c *clusterBlock) { c.Restore, c.Hosts["c3"].State = &restoreBlock{From: local}, "lost" }, "Host c3: its etcd member is healthy")
		d.refused(t, func(c *clusterBlock) { c.Restore = &restoreBlock{FromHost: "c2"} }, "etcd has its quorum")

		other, err := age.GenerateX25519Identity()
		must(t, err)
		env := d.ws.env
		defer func() { d.ws.env = env }()
		d.ws.env = append(slices.Clone(env), "CARGOSHIP_BACKUP_IDENTITY="+other.String())
		d.refused(t, from(d.backup), "encrypted for other keys")
	})
	// A file is in the way of the directory, and the upgrade that the backup is for does not begin.
	d.leavesAlone(t, d.members, func() {
		d.ws.tryApply(t, d.applied.with(t, func(c *config) {
			c.Cluster.Package, c.Cluster.Backup.To = d.release(t, "new"), filepath.Join(local, "below")
		})).mustRefuse(t, "Backups cannot be stored")
	})
}

func (d *disaster) rollsBack(t *testing.T) {
	d.update(t, func(c *config) {
		c.Cluster.Hosts["w2"], c.Cluster.Manifests["first"] = d.host("w2"), configMap("first", "two")
		c.Cluster.Hosts["w1"].Labels = map[string]string{"tier": "web"}
	})
	d.write(t, "after")
	d.kubectl(t, "delete", "secret/kept", "configmap/before")
	seen := d.revision(t)
	p := d.restore(t, "c1 c2 c3 w1 w2", func(c *clusterBlock) { c.Restore = &restoreBlock{From: d.backup} })
	p.mustWarn(t, `\.backup was taken .* ago`)
	equal(t, "a write from after the backup", d.configMapValue(t, "after"), "")
	equal(t, "the manifest's object", d.configMapValue(t, "first"), "two")
	equal(t, "label of w1", d.node(t, "w1").Metadata.Labels["tier"], "web")
	equal(t, "revisions have gone far past those seen", d.revision(t) > seen+1e8, true)
	for _, host := range d.controllers {
		d.sh(t, host, `grep -rq /configmaps/default/after /var/lib/cargoship/snapshots/before-restore-*; [ ! -e /var/lib/cargoship/restore ]`)
	}
}

func (d *disaster) once(t *testing.T) {
	soakOnly(t)
	d.write(t, "since")
	d.leavesAlone(t, []string{"c2", "w1"}, func() {
		d.update(t, func(c *config) { c.Cluster.Hosts["w2"].Labels = map[string]string{"tier": "db"} })
		must(t, os.Remove(d.ws.statePath()))
		d.ws.tryPlan(t, d.applied).mustRefuse(t, "Cluster already exists")
		d.ws.run("import", clusterAddress, "ssh://"+d.lab.Hosts["c1"].Address).mustSucceed(t)
		d.ws.apply(t, d.applied)
	})
	d.settled(t)
	equal(t, "a write from after the restore", d.configMapValue(t, "since"), "written")
}

func (d *disaster) losesQuorum(t *testing.T) {
	soakOnly(t)
	d.write(t, "before-the-loss")
	d.eventually(t, func() error { // the survivor has it
		_, err := d.kubectlOn(t, "c2", "get", "configmap", "before-the-loss")
		return err
	})
	seen := d.revision(t)
	for _, host := range []string{"c1", "c3"} {
		must(t, d.lab.Stop(d.ctx, host))
	}
	lose := func(c *clusterBlock) { c.Hosts["c1"].State, c.Hosts["c3"].State = "lost", "lost" }
	d.eventually(t, func() error {
		if _, err := d.kubectlOn(t, "c2", "get", "configmaps", "--request-timeout=2s"); err == nil {
			return errors.New("c2 still serves")
		}
		return nil
	})
	d.refused(t, lose, "from_host")
	d.refused(t, func(c *clusterBlock) { c.Restore = &restoreBlock{FromHost: "c2"} }, "might go on with the old data", "Hosts c1, c3")
	d.restore(t, "c2 w1 w2", func(c *clusterBlock) {
		lose(c)
		c.Restore = &restoreBlock{FromHost: "c2"}
	})
	equal(t, "a write from before the loss", d.configMapValue(t, "before-the-loss"), "written")
	equal(t, "revisions have gone far past those seen", d.revision(t) > seen+1e6, true)
}

// rebuilds has one new machine under the name of the controller that took the backup, and one at an address that is new to state.
func (d *disaster) rebuilds(t *testing.T) {
	soakOnly(t)
	seen := d.revision(t)
	for _, host := range []string{"c1", "c2", "c3"} {
		must(t, d.lab.Rebuild(d.ctx, host))
	}
	must(t, d.lab.Stop(d.ctx, "w2"))
	fresh := func(c *clusterBlock) {
		c.Hosts["c1"], c.Hosts["c2"].InstanceID, c.Hosts["w2"].State = d.host("c1"), "second", "lost"
		delete(c.Hosts, "c3")
	}
	d.refused(t, fresh, "Cluster is gone", "restore = ")
	d.restore(t, "c1 c2 w1", func(c *clusterBlock) {
		fresh(c)
		c.Restore = &restoreBlock{From: d.backup}
	})
	equal(t, "a write from after the backup", d.configMapValue(t, "since"), "")
	equal(t, "revisions have gone far past those seen", d.revision(t) > seen+1e6, true)
	if d.engine.addOns {
		d.network().mustCarryTraffic(t)
	}
}

func (d *disaster) leaksNothing(t *testing.T) {
	authority := strings.Split(d.sh(t, "c1", `cat "${1%.crt}.key"`, d.engine.caFile), "\n")[1]
	secrets := []string{planted, base64.StdEncoding.EncodeToString([]byte(planted)), encryptionKey, authority, d.key.String(), lab.BucketSecret}
	// sudo logs each command line there.
	d.ws.mustHoldNo(t, secrets, d.sh(t, "c1", "journalctl -o cat"), d.sh(t, "c2", "journalctl -o cat"))
	stored := func(text string) string {
		return d.sh(t, "lb", `grep -rlaF -e "$2" "$1" || :`, lab.BucketFiles, text)
	}
	equal(t, "the bucket has encrypted files", stored("age-encryption.org/v1") != "", true)
	for _, text := range append(secrets[:5:5], "/registry/", "backup.json") {
		equal(t, "files of the bucket with "+text, stored(text), "")
	}
}
