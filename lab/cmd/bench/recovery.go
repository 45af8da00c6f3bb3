//go:build linux

package main

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"

	"filippo.io/age"

	"terraform-provider-cargoship/internal/backup"
	"terraform-provider-cargoship/lab"
)

//go:embed recovery.sh
var recoveryScript string

// backedUp is a real cluster, and the key of its backups.
type backedUp struct {
	*workspace
	key *age.X25519Identity
}

func (b *bench) clusterToRestore(engineConfig string) (c backedUp, _ error) {
	pkg, err := lab.Package(b.ctx, lab.Lean, "old")
	if err != nil {
		return c, err
	}
	if c.key, err = age.GenerateX25519Identity(); err != nil {
		return c, err
	}
	if c.workspace, err = b.workspace("recovery", pkg, b.lab.Hosts); err != nil {
		return c, err
	}
	if err := os.WriteFile(c.file("engine.auto.tfvars"), fmt.Appendf(nil, "engine_config = %q\n", engineConfig), 0o600); err != nil {
		return c, err
	}
	say("creating a kubeadm cluster")
	return c, finish(c.apply())
}

// backUp runs below a shell, since memory is measured of a command's children.
func (c backedUp) backUp() *exec.Cmd {
	return c.program("sh", "-c", `"$@"; exit`, "sh", c.provider, "backup", "create", "ssh://"+c.lab.Hosts["c1"].Address, "-i", c.lab.KeyPath,
		"--to", c.file("backups"), "--recipient", c.key.Recipient().String())
}

// restore is an apply that rolls back to the newest backup, under a name that no earlier restore had.
func (c backedUp) restore() (*exec.Cmd, error) {
	backups, err := backup.List(c.ctx, c.file("backups"))
	if err != nil {
		return nil, err
	}
	name := c.file(rand.Text())
	if err := os.Link(backups[0].Location, name); err != nil {
		return nil, err
	}
	cmd := c.apply()
	cmd.Env = append(cmd.Env, "TF_VAR_restore="+name, backup.IdentityVariable+"="+c.key.String())
	return cmd, nil
}

// measureRecovery rolls the same real cluster back with a script and with the provider.
func measureRecovery(b *bench) error {
	c, err := b.clusterToRestore("{}")
	etcdutl, errTool := lab.Etcdutl(b.ctx)
	if err := errors.Join(err, errTool, lab.Install(b.ctx, map[string]string{"ssh": "openssh-client"})); err != nil {
		return err
	}
	snapshot, err := b.lab.Exec(b.ctx, "c1", nil, "sh", "-ec", `cd /etc/kubernetes/pki/etcd
		kubectl --kubeconfig ../../admin.conf -n kube-system exec etcd-c1 -- etcdctl --cacert $PWD/ca.crt --cert $PWD/peer.crt --key $PWD/peer.key \
			snapshot save /var/lib/etcd/saved.db >&2; cat /var/lib/etcd/saved.db`)
	if err := errors.Join(err, os.WriteFile(c.file("snapshot.db"), []byte(snapshot), 0o600), finish(c.backUp())); err != nil {
		return err
	}
	say("rolling it back with the script and with the provider, in turns")
	times, err := medians(3, func() error {
		return errors.Join(finish(b.script(recoveryScript, c.file("snapshot.db"), etcdutl,
			b.addresses("c1"), b.addresses("c2", "c3"), b.addresses("w1", "w2"))), b.checkReady())
	}, func() error {
		restore, err := c.restore()
		if err != nil {
			return err
		}
		return errors.Join(finish(restore), b.checkReady())
	})
	if err == nil {
		b.add("Roll back 3+2 kubeadm hosts, over a script", times[1]/times[0], target{must: 1, aim: 1, unit: "%.2fx"}, "%.0f s and %.0f s", times[1], times[0])
	}
	return err
}

// measureDatastore backs up and restores a real etcd that holds 2 GB which do not compress.
func measureDatastore(b *bench) error {
	c, err := b.clusterToRestore(`etcd: {local: {extraArgs: [{name: quota-backend-bytes, value: "4294967296"}]}}`)
	if err != nil {
		return err
	}
	say("filling its etcd")
	if err := c.fill(1850, 1_040_000); err != nil {
		return err
	}
	if err := b.measureMemoryWithin(150, "backup of a 2 GB datastore", c.backUp()); err != nil {
		return err
	}
	restore, err := c.restore()
	if err != nil {
		return err
	}
	return b.measureMemoryWithin(150, "restore of a 2 GB datastore", restore)
}

// fill writes values straight to etcd, where no API server would hold them in memory.
func (c backedUp) fill(count, size int) error {
	pem, err := c.lab.Exec(c.ctx, "c1", nil, "sh", "-c", "cd /etc/kubernetes/pki/etcd && cat peer.crt peer.key ca.crt")
	pair, errPair := tls.X509KeyPair([]byte(pem), []byte(pem))
	if err := errors.Join(err, errPair); err != nil {
		return err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(pem))
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{pair}}}}
	value := make([]byte, size)
	for i := range count {
		rand.Read(value)
		body, _ := json.Marshal(map[string][]byte{"key": fmt.Appendf(nil, "/ballast/%d", i), "value": value}) // it holds only bytes
		request, err := http.NewRequestWithContext(c.ctx, http.MethodPost, "https://"+c.addresses("c1")+":2379/v3/kv/put", bytes.NewReader(body))
		if err != nil {
			return err
		}
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		if _ = response.Body.Close(); response.StatusCode != http.StatusOK {
			return fmt.Errorf("etcd answered %s to value %d", response.Status, i)
		}
	}
	return nil
}

func (b *bench) addresses(names ...string) string {
	for i, name := range names {
		names[i] = b.lab.Hosts[name].Address
	}
	return strings.Join(names, " ")
}
