//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"time"
)

// clusterSecrets is what all servers of a cluster share.
type clusterSecrets struct {
	// Files is keyed by path under server/tls.
	Files                   map[string]string
	Password, AgentPassword string
	Critical                map[string]string
}

func (c *config) secrets() clusterSecrets {
	files := map[string]string{"service.key": content(c.tls("service.key"))}
	for name := range strings.FieldsSeq(authorities) {
		files[name+".crt"], files[name+".key"] = content(c.tls(name+".crt")), content(c.tls(name+".key"))
	}
	if exists(c.tls(encryptionFile)) {
		files[encryptionFile] = content(c.tls(encryptionFile))
	}
	return clusterSecrets{files, c.stored("token").password, c.stored("agent-token").password, c.critical()}
}

func (c *config) adopt(secrets clusterSecrets) (err error) {
	for name, text := range secrets.Files {
		err = errors.Join(err, write(c.tls(name), text))
	}
	return errors.Join(err, c.writeTokens(secrets.Password, secrets.AgentPassword))
}

func (c *config) writeTokens(password, agentPassword string) error {
	prefix, path := "K10"+digest(content(c.tls("server-ca.crt")))+"::", c.data("server/token")
	if err := errors.Join(write(path, prefix+"server:"+password+"\n"), link(path, c.data("server/node-token"))); err != nil {
		return err
	}
	if agentPassword == "" || agentPassword == password {
		return link(path, c.data("server/agent-token"))
	}
	return write(c.data("server/agent-token"), prefix+"node:"+agentPassword+"\n")
}

func (s *server) etcdDir() string {
	if s.sqlite {
		return s.data("server/db/kine")
	}
	return s.data("server/db/etcd")
}

func (s *server) initialised() bool { return exists(s.etcdDir() + "/member/wal") }

func (s *server) moveEtcdAside() error {
	if err := s.removePods(); err != nil || !exists(s.etcdDir()) {
		return err
	}
	return os.Rename(s.etcdDir(), fmt.Sprintf("%s-old-%d", s.etcdDir(), time.Now().Unix()))
}

// chooseStore deals with a tombstone, and picks SQLite or etcd.
func (s *server) chooseStore(ctx context.Context) error {
	if exists(s.etcdDir() + "/tombstone") {
		log.Print("tombstone file has been detected, removing data dir to rejoin the cluster")
		if err := s.moveEtcdAside(); err != nil {
			return err
		}
	}
	state := s.data("server/db/state.db")
	switch {
	case s.product == rke2 || s.initialised() || s.get("server") != "":
		return nil
	case !s.on("cluster-init"):
		s.sqlite = true
		return errors.Join(s.readSQLite(ctx), write(state, "SQLite format 3\x00"))
	case exists(state) && exists(s.data("server/db/kine")):
		return errors.Join(os.Rename(s.data("server/db/kine"), s.etcdDir()), s.readSQLite(ctx), os.RemoveAll(s.sqliteLog()), os.Rename(state, state+".migrated"))
	case exists(state):
		return errors.Join(s.readSQLite(ctx), os.RemoveAll(s.sqliteLog()), os.Rename(state, state+".migrated"))
	}
	return nil
}

// bootstrap resumes, joins or creates a cluster, going by the data directory and the key server alone.
func (s *server) bootstrap(ctx context.Context) error {
	if err := errors.Join(s.chooseStore(ctx), os.RemoveAll(s.data("server/db/reset-flag"))); err != nil {
		return err
	}
	t, err := s.token(ctx, "token")
	if err != nil {
		return err
	}
	agent, err := s.token(ctx, "agent-token")
	if err != nil {
		return err
	}
	if s.member, err = remembered(s.etcdDir()+"/name", s.name+"-"+randomHex(4)); err != nil {
		return err
	}
	known := s.stored("token").password
	switch {
	case s.initialised():
		if t.password != "" && known != "" && t.password != known {
			return errors.New("bootstrap data already found and encrypted with different token")
		}
	case s.get("server") != "":
		if err := s.join(ctx, t); err != nil {
			return fmt.Errorf("preparing server: %w", err)
		}
	case t.caHash != "" && t.caHash != digest(content(s.tls("server-ca.crt"))):
		return errors.New("failed to normalize server token: its CA hash matches no CA on this server")
	}
	if err := s.ensureAuthorities(); err != nil {
		return err
	}
	if err := errors.Join(s.writeTokens(cmp.Or(t.password, known, randomHex(16)), agent.password), s.ensureLeaves()); err != nil {
		return err
	}
	return s.connect()
}

func (s *server) connect() (err error) {
	if s.etcd, err = certClient(s.tls("etcd/server-ca.crt"), s.tls("etcd/client"), https(s.loopback(), s.etcdPort("2382"))); err != nil {
		return err
	}
	s.api, err = certClient(s.tls("server-ca.crt"), s.tls("client-admin"), s.apiURL())
	return err
}

func (s *server) join(ctx context.Context, t token) error {
	if t.password == "" {
		return errors.New("token is required to join a cluster")
	}
	supervisor, _, err := dialSupervisor(ctx, s.get("server"), t, "server")
	if err != nil {
		return err
	}
	var secrets clusterSecrets
	if err := supervisor.get(ctx, s.route("server-bootstrap"), &secrets); err != nil {
		return fmt.Errorf("failed to get bootstrap data: %w", err)
	}
	for key, value := range s.critical() {
		if secrets.Critical[key] != value {
			return fmt.Errorf("critical configuration value mismatch between servers: %s", key)
		}
	}
	if err := s.adopt(secrets); err != nil {
		return err
	}
	return until(ctx, "to join the etcd cluster", func() error {
		var peers []string
		err := supervisor.post(ctx, s.route("members"), member{Name: s.member, PeerURLs: []string{s.peerURL()}}, &peers)
		if err != nil && strings.Contains(err.Error(), duplicateName) {
			s.fail(err)
		}
		s.peers = strings.Join(peers, ",")
		return err
	})
}
