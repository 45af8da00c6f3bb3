//go:build linux

package main

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os/exec"
	"strings"
)

// secretsMark is before the servers' secrets in etcd's database, where they are found without opening it.
const secretsMark = "stand-in bootstrap data:"

// restoreEtcd makes a snapshot this server's data, with the secrets that are in it, and sets the present data aside.
func (s *server) restoreEtcd(ctx context.Context, path string) error {
	var secrets clusterSecrets
	if _, rest, found := strings.Cut(content(path), secretsMark); !found {
		secrets = s.secrets()
	} else if text, err := hex.DecodeString(rest[:strings.Index(rest, ".")]); err != nil || json.Unmarshal(text, &secrets) != nil {
		return fmt.Errorf("%s has damaged bootstrap data", path)
	}
	t, err := s.token(ctx, "token")
	if err != nil {
		return err
	}
	if password := cmp.Or(t.password, s.stored("token").password); password == "" || password != secrets.Password {
		return errors.New("bootstrap data already found and encrypted with different token")
	}
	if err := errors.Join(s.moveEtcdAside(), s.adopt(secrets)); err != nil {
		return err
	}
	s.member = s.name + "-" + randomHex(4)
	out, err := exec.CommandContext(ctx, s.program("etcdutl"), "snapshot", "restore", path, "--data-dir", s.etcdDir(),
		"--name", s.member, "--initial-cluster", s.member+"="+s.peerURL(), "--initial-advertise-peer-urls", s.peerURL()).CombinedOutput()
	if err != nil {
		return fmt.Errorf("etcd: restoring the snapshot: %w: %s", err, out)
	}
	return write(s.etcdDir()+"/name", s.member)
}

// reset makes this server the only member, with a snapshot's data.
func (s *server) reset(ctx context.Context) error {
	flag, path := s.data("server/db/reset-flag"), s.get("cluster-reset-restore-path")
	switch {
	case s.get("server") != "":
		return errors.New("cannot perform cluster-reset while server URL is set - remove server from configuration before resetting")
	case exists(flag):
		return fmt.Errorf("cluster-reset was successfully performed, please remove the cluster-reset flag and start normally, or delete %s", flag)
	case newClient(content(s.tls("server-ca.crt")), nil, https(s.supervisorHost(), s.supervisorPort())).get(ctx, "/ping", nil) == nil:
		return fmt.Errorf("listen tcp :%s: bind: address already in use", s.supervisorPort())
	case s.on("etcd-s3"):
		return errors.New("failed to initialize S3 client")
	case path == "":
		return errors.New("the stand-in imitates cluster-reset only with cluster-reset-restore-path")
	}
	if err := s.restoreEtcd(ctx, path); err != nil {
		return err
	}
	log.Print("Managed etcd cluster membership has been reset, restart without --cluster-reset flag now.")
	return write(flag, "")
}

func (s *server) sqliteLog() string { return s.data("server/db/state.db-wal") }

// copyToSQLite keeps what SQLite's files would hold in its log, and notes that as this server's own.
func (s *server) copyToSQLite(ctx context.Context) error {
	data, err := s.snapshotOfEtcd(ctx)
	if err != nil {
		return err
	}
	return errors.Join(write(s.etcdDir()+"/logs", digest(content(s.sqliteLog()))+digest(string(data))), write(s.sqliteLog(), string(data)))
}

// readSQLite takes the data of a log that someone has put there.
func (s *server) readSQLite(ctx context.Context) error {
	if !exists(s.sqliteLog()) || strings.Contains(content(s.etcdDir()+"/logs"), digest(content(s.sqliteLog()))) {
		return nil
	}
	return s.restoreEtcd(ctx, s.sqliteLog())
}
