package phase

import (
	"slices"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/facts"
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
	Warnings cluster.Problems
}

// HealthOf sums up observed hosts.
func HealthOf(hosts []cluster.Host, seen facts.Snapshot) Health {
	in := Input{Spec: &cluster.Spec{Hosts: hosts}, Seen: seen}
	for _, o := range seen {
		if o.Cluster != nil {
			in.Memory = cluster.Memory{UID: o.Cluster.UID, CA: o.Host.Engine.CA}
		}
	}
	v := Survey(in)
	out := Health{Hosts: v.Hosts, Ready: true}
	for _, h := range v.Hosts {
		out.Ready = out.Ready && h.Joined && v.Owns(h) && h.Node != nil && h.Node.Ready
		if h.Err != nil {
			out.Warnings.Addf(h.Key, "Host could not be observed", "%v", h.Err)
		}
		if !h.Joined {
			h.Role = ""
			continue
		}
		e := h.Facts.Engine
		if h.Role = h.joinedRole(); !e.Certificate.Expires.IsZero() && (out.Expires.IsZero() || e.Certificate.Expires.Before(out.Expires)) {
			out.Expires = e.Certificate.Expires
		}
		if e.Datastore == facts.Etcd {
			down := slices.ContainsFunc(v.Cluster.Members, func(m facts.Member) bool { return !m.Healthy })
			out.EtcdHealthy = new(e.EtcdHealthy && !down && (out.EtcdHealthy == nil || *out.EtcdHealthy))
		}
	}
	return out
}
