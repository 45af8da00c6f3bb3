//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	duplicateName = "duplicate node name found"
	finalizer     = "wrangler.cattle.io/managed-etcd-controller"
)

// member is an etcd member as the gateway writes it.
type member struct {
	ID         uint64   `json:"ID,string"`
	Name       string   `json:"name,omitempty"`
	PeerURLs   []string `json:"peerURLs"`
	ClientURLs []string `json:"clientURLs,omitempty"`
	IsLearner  bool     `json:"isLearner,omitempty"`
}

func (m member) nodeName() string { return m.Name[:max(0, strings.LastIndex(m.Name, "-"))] }
func (m member) ref() object      { return object{"ID": strconv.FormatUint(m.ID, 10)} }

func (p product) etcdKey(name string) string { return "etcd." + string(p) + ".cattle.io/" + name }

// members needs quorum.
func (s *server) members(ctx context.Context) ([]member, error) {
	ctx, cancel := context.WithTimeout(ctx, 4*time.Second)
	defer cancel()
	var list struct{ Members []member }
	err := s.etcd.post(ctx, "/v3/cluster/member/list", object{"linearizable": true}, &list)
	return list.Members, err
}

// awaitEtcd returns once the local member votes and has quorum.
func (s *server) awaitEtcd(ctx context.Context) error {
	return until(ctx, "for etcd", func() error { return s.etcd.post(ctx, "/v3/kv/range", object{"key": []byte("health")}, nil) })
}

func (s *server) checkMembership(ctx context.Context) error {
	members, err := s.members(ctx)
	if err != nil {
		return err
	}
	for _, m := range members {
		switch {
		case m.Name != s.member:
		case m.PeerURLs[0] == s.peerURL():
			return nil
		case strings.HasSuffix(m.PeerURLs[0], ":12380") || s.on("cluster-reset"):
			// The data came from SQLite or from another address.
			update := m.ref()
			update["peerURLs"] = []string{s.peerURL()}
			return s.etcd.post(ctx, "/v3/cluster/member/update", update, nil)
		}
	}
	return fmt.Errorf("this server is not a member of the etcd cluster: expected %s=%s", s.member, s.peerURL())
}

// admit adds a learner and returns etcd's initial cluster for it.
func (s *server) admit(ctx context.Context, joiner member) ([]string, error) {
	members, err := s.members(ctx)
	if err != nil {
		return nil, err
	}
	peers, added := []string{joiner.Name + "=" + joiner.PeerURLs[0]}, false
	for _, m := range members {
		switch {
		case m.Name == "" && m.PeerURLs[0] == joiner.PeerURLs[0]:
			added = true
		case m.nodeName() == joiner.nodeName():
			return nil, errors.New(duplicateName + ", please use a unique name for this node")
		default:
			peers = append(peers, m.Name+"="+m.PeerURLs[0])
		}
	}
	if added {
		return peers, nil
	}
	return peers, s.etcd.post(ctx, "/v3/cluster/member/add", object{"peerURLs": joiner.PeerURLs, "isLearner": true}, nil)
}

// manageMembers promotes learners and acts on the etcd Nodes. Every server runs it, since each step can be repeated.
func (s *server) manageMembers(ctx context.Context) error {
	members, err := s.members(ctx)
	if err != nil {
		return err
	}
	var errs []error
	for _, m := range members {
		if m.IsLearner && m.Name != "" {
			errs = append(errs, s.etcd.post(ctx, "/v3/cluster/member/promote", m.ref(), nil))
		}
	}
	nodes, err := s.api.list(ctx, "/api/v1/nodes?labelSelector=node-role.kubernetes.io/etcd")
	for _, n := range nodes {
		errs = append(errs, s.reconcileMember(ctx, n, members))
	}
	return errors.Join(append(errs, err)...)
}

func (s *server) reconcileMember(ctx context.Context, n resource, members []member) error {
	meta, path := n.Metadata, nodesPath+n.Metadata.Name
	name := meta.Annotations[s.etcdKey("node-name")]
	index := slices.IndexFunc(members, func(m member) bool {
		return m.Name == name && m.PeerURLs[0] == https(meta.Annotations[s.etcdKey("node-address")], "2380")
	})
	update := func(fields object) error {
		fields["resourceVersion"] = meta.ResourceVersion
		return s.api.patch(ctx, path, object{"metadata": fields})
	}
	deleted, held := meta.DeletionTimestamp != nil, slices.Contains(meta.Finalizers, finalizer)
	annotated := meta.Annotations[s.etcdKey("remove")] == "true" && name != ""
	removed := meta.Annotations[s.etcdKey("removed-node-name")]
	switch {
	case annotated && removed != "" && removed != name:
		// The server has joined again as a new member, which the old request does not cover.
		return update(object{"annotations": object{s.etcdKey("remove"): nil, s.etcdKey("removed-node-name"): nil}})
	case (deleted || annotated) && meta.Name == s.name:
		// A survivor does it, so that the outcome can be recorded.
		return nil
	case (deleted || annotated) && index >= 0:
		pause(ctx, 3*time.Second) // the real controller has a queue, and a snapshot of the members to take
		return s.etcd.post(ctx, "/v3/cluster/member/remove", members[index].ref(), nil)
	case deleted:
		return update(object{"finalizers": slices.DeleteFunc(meta.Finalizers, func(f string) bool { return f == finalizer })})
	case annotated:
		return update(object{"annotations": object{
			s.etcdKey("removed-node-name"): name, s.etcdKey("node-name"): nil, s.etcdKey("node-address"): nil,
		}})
	case !held:
		return update(object{"finalizers": append(meta.Finalizers, finalizer)})
	}
	status, reason := "True", "MemberNotLearner"
	if index < 0 {
		status, reason = "False", "NotAMember"
	}
	if n.hasCondition("EtcdIsVoter", reason) {
		return nil
	}
	return s.api.patch(ctx, path+"/status", object{"status": object{"conditions": []object{condition("EtcdIsVoter", status, reason)}}})
}

// watchSelf stops RKE2's control plane as soon as its Node is to leave, whether or not its member has been removed.
func (s *server) watchSelf(ctx context.Context) error {
	return s.api.watch(ctx, "/api/v1/nodes?fieldSelector=metadata.name%3D"+s.name, func(n resource) error {
		if n.Metadata.DeletionTimestamp == nil && n.Metadata.Annotations[s.etcdKey("remove")] != "true" {
			return nil
		}
		s.retired.Store(true)
		stopPods("etcd", "")
		return s.removePods()
	})
}

// leads reports whether this is the one server that runs the controllers which the real engines elect a leader for.
func (s *server) leads(ctx context.Context) bool {
	var status struct {
		Leader string
		Header struct {
			Member string `json:"member_id"`
		}
	}
	return s.etcd.post(ctx, "/v3/maintenance/status", object{}, &status) == nil && status.Leader == status.Header.Member
}
