package plan

import (
	"slices"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/survey"
)

// Health is what machines say of themselves when no configuration describes them.
type Health struct {
	// Hosts have the roles that they run with, and none if they are not nodes.
	Hosts Hosts
	// Ready is set when all are Ready nodes of one cluster.
	Ready bool
	// EtcdHealthy is nil when none has etcd.
	EtcdHealthy *bool
	// Expires is when the first of their certificates does.
	Expires  time.Time
	Warnings problem.List
}

// HealthOf sums up observed hosts.
func HealthOf(hosts []cluster.Host, seen survey.Snapshot) Health {
	in := Input{Spec: &cluster.Spec{Hosts: hosts}, Seen: seen}
	for _, o := range seen {
		if o.Cluster != nil {
			in.Memory = cluster.Memory{UID: o.Cluster.UID, CA: o.Host.Engine.CA}
		}
	}
	f := Identify(in)
	out := Health{Ready: true, Hosts: f.withHosts(func(_ *Fleet, h *Host) {
		if h.Joined {
			h.Role = h.joinedRole()
		} else {
			h.Role = ""
		}
	}).Hosts}
	for _, h := range f.Hosts {
		out.Ready = out.Ready && h.Joined && f.Owns(h) && h.Node != nil && h.Node.Ready
		if h.Err != nil {
			out.Warnings.Add(problem.Unobserved.Because(h.Key, h.Err).Advising(""))
		}
		if !h.Joined {
			continue
		}
		e := h.Facts.Engine
		if !e.Certificate.Expires.IsZero() && (out.Expires.IsZero() || e.Certificate.Expires.Before(out.Expires)) {
			out.Expires = e.Certificate.Expires
		}
		if e.Datastore == survey.Etcd {
			down := slices.ContainsFunc(f.Cluster.Members, func(m survey.Member) bool { return !m.Healthy })
			out.EtcdHealthy = new(e.EtcdHealthy && !down && (out.EtcdHealthy == nil || *out.EtcdHealthy))
		}
	}
	return out
}
