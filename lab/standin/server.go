//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// server is a running control-plane node.
type server struct {
	*config
	// sqlite is true for a k3s server without embedded etcd.
	sqlite bool
	// member is the etcd member's name; peers is etcd's initial cluster, on the start that joins.
	member, peers string
	etcd, api     *client
	// retired is set once it has stopped its own control plane.
	ready, retired atomic.Bool
	storedSecrets  atomic.Value
	fail           context.CancelCauseFunc
	children       sync.WaitGroup
}

func runServer(ctx context.Context, c *config) error {
	for _, key := range []string{"disable-etcd", "disable-apiserver", "datastore-endpoint", "https-listen-port"} {
		if value := c.get(key); value != "" && value != "false" && value != "6443" {
			return fmt.Errorf("the stand-in does not imitate %s", key)
		}
	}
	if err := c.prepareHost(); err != nil {
		return err
	}
	s := &server{config: c}
	if c.on("cluster-reset") {
		return s.reset(ctx)
	}
	ctx, s.fail = context.WithCancelCause(ctx)
	s.fail(s.serve(ctx))
	s.children.Wait()
	if exists(s.etcdDir() + "/tombstone") {
		return errors.Join(errors.New("this node has been removed from the cluster"), s.removePods())
	}
	return context.Cause(ctx)
}

func (s *server) serve(ctx context.Context) error {
	for _, step := range []func(context.Context) error{
		s.bootstrap, s.writeKubeconfig, s.listen, s.startEtcd, s.startAPI, s.startControllers,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	n, err := startNode(ctx, s.config, https(s.supervisorHost(), s.supervisorPort()), s.stored("token"))
	if err != nil {
		return err
	}
	if err := until(ctx, "to label the node", func() error { return s.markNode(ctx) }); err != nil {
		return err
	}
	return n.run(ctx)
}

// launch keeps a component running. An exit is fatal during start-up, and for k3s's etcd and API server always.
func (s *server) launch(ctx context.Context, m component) {
	s.children.Go(func() {
		for {
			var err error
			started := time.Now()
			if s.product == k3s {
				err = m.runChild(ctx)
			} else {
				err = s.runPod(ctx, m)
			}
			vital := m.Name == "etcd" || m.Name == "kube-apiserver"
			if !s.ready.Load() || exists(m.Tombstone) || s.product == k3s && (vital || time.Since(started) < 3*time.Second) {
				s.fail(err)
			}
			if !pause(ctx, time.Second) || s.retired.Load() {
				return
			}
			log.Printf("Restarting: %v", err)
		}
	})
}

func (s *server) writeKubeconfig(context.Context) error {
	mode, err := strconv.ParseUint(cmp.Or(s.get("write-kubeconfig-mode"), "600"), 8, 32)
	if err != nil {
		return fmt.Errorf("reading write-kubeconfig-mode: %w", err)
	}
	path := cmp.Or(s.get("write-kubeconfig"), s.etc(string(s.product)+".yaml"))
	if err := write(path, s.kubeconfig(https(s.supervisorHost(), "6443"), "client-admin")); err != nil {
		return err
	}
	return os.Chmod(path, os.FileMode(mode))
}

func (s *server) startEtcd(ctx context.Context) error {
	m := s.etcdComponent()
	s.launch(ctx, m)
	// The real etcd is started from this file.
	if err := errors.Join(s.awaitEtcd(ctx), write(s.etcdDir()+"/config", strings.NewReplacer("--", "", "=", ": ").Replace(strings.Join(m.Args, "\n")))); err != nil {
		return err
	}
	return until(ctx, "for the etcd membership check", func() error { return s.checkMembership(ctx) })
}

func (s *server) startAPI(ctx context.Context) error {
	m, err := s.apiComponent()
	if err != nil {
		return err
	}
	s.launch(ctx, m)
	// An API server left from the last run must be replaced before its answer counts.
	for s.product == rke2 && stopPods(m.Name, s.podID(m)) == 0 && pause(ctx, 50*time.Millisecond) {
		continue
	}
	if err := until(ctx, "for the API server", func() error { return s.api.get(ctx, "/readyz", nil) }); err != nil {
		return err
	}
	if err := until(ctx, "to create CRDs", func() error { return s.createCRDs(ctx) }); err != nil {
		return err
	}
	s.ready.Store(true)
	return nil
}

func (s *server) startControllers(ctx context.Context) error {
	elected, err := s.electedComponents()
	if err != nil {
		return err
	}
	for _, m := range elected {
		s.launch(ctx, m)
	}
	if err := errors.Join(s.shipManifests(), s.injectSettings()); err != nil {
		return err
	}
	d := deployer{server: s, applied: map[string]string{}}
	go every(ctx, 2*time.Second, "to apply manifests", d.scan)
	go every(ctx, time.Second, "to tie node passwords to nodes", s.adoptPasswords)
	go every(ctx, time.Second, "to install charts", s.installCharts)
	if !s.sqlite {
		go every(ctx, time.Second, "to manage etcd members", s.manageMembers)
	} else {
		go every(ctx, 2*time.Second, "to write SQLite's log", s.copyToSQLite)
	}
	if s.product == rke2 {
		go every(ctx, time.Second, "to watch its own Node", s.watchSelf)
	}
	return nil
}

// markNode gives this server's Node its roles and ties it to its etcd member.
func (s *server) markNode(ctx context.Context) error {
	labels := object{"node-role.kubernetes.io/control-plane": "true"}
	if kubernetesVersion < "1.34" {
		labels["node-role.kubernetes.io/master"] = "true"
	}
	metadata := object{"labels": labels}
	if !s.sqlite {
		labels["node-role.kubernetes.io/etcd"] = "true"
		metadata["annotations"] = object{s.etcdKey("node-name"): s.member, s.etcdKey("node-address"): s.ip}
	}
	return s.api.patch(ctx, nodesPath+s.name, object{"metadata": metadata})
}
