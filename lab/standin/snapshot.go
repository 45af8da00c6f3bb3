//go:build linux

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"
)

const snapshotVersion = 1

// snapshot holds etcd's keys rather than its database file, which would take etcdutl to restore.
type snapshot struct {
	Version int
	Secrets clusterSecrets
	Kvs     []struct {
		Key, Value []byte
		Lease      string
	}
}

func (c *config) snapshotDir() string {
	return cmp.Or(c.get("dir"), c.get("etcd-snapshot-dir"), c.data("server/db/snapshots"))
}

func runSnapshot(ctx context.Context, c *config) error {
	supervisor, _, err := dialSupervisor(ctx, cmp.Or(c.get("etcd-server"), https("127.0.0.1", c.supervisorPort())), c.stored("token"), "server")
	if err == nil {
		err = supervisor.get(ctx, "/db/info", nil)
	}
	if err = errors.Join(err, c.identify()); err != nil {
		return fmt.Errorf("etcd datastore disabled or not running: %w", err)
	}
	verb := append(c.words, "")[0]
	if dir := c.snapshotDir(); dir != c.data("server/db/snapshots") && !exists(dir) {
		return fmt.Errorf("failed to get etcd-snapshot-dir: stat %s: no such file or directory", dir)
	}
	// No bucket ever answers.
	if c.on("etcd-s3") {
		return errors.New("failed to initialize S3 client")
	}
	switch verb {
	case "save":
		name := fmt.Sprintf("%s-%s-%d", cmp.Or(c.get("name"), "on-demand"), c.name, time.Now().Unix())
		if c.on("etcd-snapshot-compress") {
			name += ".zip"
		}
		var created []string
		if err := supervisor.post(ctx, "/db/snapshot", filepath.Join(c.snapshotDir(), name), &created); err != nil {
			return err
		}
		for _, name := range created {
			log.Printf(`time=%q level=info msg="Snapshot %s saved."`, time.Now().Format(time.RFC3339), name)
		}
	case "delete":
		for _, name := range c.words[1:] {
			if err := os.Remove(filepath.Join(c.snapshotDir(), filepath.Base(name))); err != nil {
				log.Printf("Snapshot %s not found.", name)
			} else {
				log.Printf("Snapshot %s deleted.", name)
			}
		}
	case "ls", "list":
		fmt.Println("Name Location Size Created")
		entries, _ := os.ReadDir(c.snapshotDir())
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil {
				fmt.Printf("%s file://%s/%[1]s %[3]d %s\n", info.Name(), c.snapshotDir(), info.Size(), info.ModTime().Format(time.RFC3339))
			}
		}
	default:
		return fmt.Errorf("the stand-in has etcd-snapshot save, delete and ls, not %q", verb)
	}
	return nil
}

// saveSnapshot names what it has created. A file that cannot be written is only logged, so the command still succeeds.
func (s *server) saveSnapshot(ctx context.Context, path string) ([]string, error) {
	snap := snapshot{Version: snapshotVersion, Secrets: s.secrets()}
	if err := s.etcd.post(ctx, "/v3/kv/range", object{"key": []byte{0}, "range_end": []byte{0}}, &snap); err != nil {
		return nil, err
	}
	data, err := json.Marshal(snap)
	if err != nil {
		return nil, err
	}
	if err := writeSnapshot(path, data); err != nil {
		log.Printf("Failed to take etcd snapshot: %v", err)
		return []string{}, nil
	}
	return []string{filepath.Base(path)}, nil
}

// loadSnapshot takes the snapshot's CAs and sets the present data aside.
func (s *server) loadSnapshot(ctx context.Context, path string) (snapshot, error) {
	var snap snapshot
	data, err := readSnapshot(path)
	if err != nil {
		return snap, fmt.Errorf("etcd: reading the snapshot: %w", err)
	}
	if err := json.Unmarshal(data, &snap); err != nil || snap.Version != snapshotVersion {
		return snap, fmt.Errorf("%s is not a snapshot", path)
	}
	t, err := s.token(ctx, "token")
	if err != nil {
		return snap, err
	}
	if cmp.Or(t.password, s.stored("token").password) != snap.Secrets.Password {
		return snap, errors.New("bootstrap data already found and encrypted with different token")
	}
	return snap, errors.Join(s.moveEtcdAside(), s.adopt(snap.Secrets))
}

// reset makes this server the only member, with its own data or a snapshot's.
func (s *server) reset(ctx context.Context) (err error) {
	flag, path := s.data("server/db/reset-flag"), s.get("cluster-reset-restore-path")
	var snap snapshot
	switch {
	case s.get("server") != "":
		return errors.New("cannot perform cluster-reset while server URL is set - remove server from configuration before resetting")
	case exists(flag):
		return fmt.Errorf("cluster-reset was successfully performed, please remove the cluster-reset flag and start normally, or delete %s", flag)
	case newClient(content(s.tls("server-ca.crt")), nil, https(s.supervisorHost(), s.supervisorPort())).get(ctx, "/ping", nil) == nil:
		return fmt.Errorf("listen tcp :%s: bind: address already in use", s.supervisorPort())
	case path != "":
		if snap, err = s.loadSnapshot(ctx, path); err != nil {
			return err
		}
	case !s.initialised():
		return errors.New("there is no etcd data to reset")
	}
	s.member = s.name + "-" + randomHex(4)
	if err := errors.Join(s.removePods(), write(s.etcdDir()+"/name", s.member), s.ensureLeaves(), s.connect()); err != nil {
		return err
	}
	etcd := s.etcdComponent()
	if path == "" {
		etcd.Args = append(etcd.Args, "--force-new-cluster")
	}
	ctx, s.fail = context.WithCancelCause(ctx)
	defer s.children.Wait()
	defer s.fail(nil)
	s.children.Go(func() { s.fail(etcd.runChild(ctx)) })
	if err := until(ctx, "for etcd", func() error { return s.checkMembership(ctx) }); err != nil {
		return err
	}
	for _, kv := range snap.Kvs {
		if kv.Lease == "" {
			if err := s.etcd.post(ctx, "/v3/kv/put", object{"key": kv.Key, "value": kv.Value}, nil); err != nil {
				return err
			}
		}
	}
	s.fail(nil)
	s.children.Wait()
	log.Print("Managed etcd cluster membership has been reset, restart without --cluster-reset flag now.")
	return write(flag, "")
}
