package plan

import (
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
)

// target is h as its steps name it. Its record is the one that it has, or one
// made from what was observed. Nothing is written until a step changes the host.
func (f *Fleet) target(h *Host) step.Target {
	t := step.Target{Host: h.Key, Node: h.NodeName, Group: h.Profile}
	switch {
	case !observed(h):
		return t
	case h.Record() != nil:
		t.Record = new(*h.Record())
	default:
		n := f.NodeOf(h)
		t.Record = &record.Record{
			Format: record.Format, Distro: f.Distro.Name(), State: record.Installing, Created: !f.Creating(), ClusterAdopted: n.ClusterAdopted(),
		}
		if r := t.Record; h.Joined {
			r.Adopted, r.State, r.EngineVersion, r.Directories = true, record.Joined, h.Facts.Engine.Version.String(), f.Distro.Directories(n).Own
		}
	}
	t.Record.ClusterName, t.Record.NodeName, t.Record.PrivateAddress, t.Record.Role = f.Spec.Name, h.NodeName, h.Address, h.Role
	t.Record.SecondAddress = h.SecondAddress
	if h.Facts.Bare() && present(h) {
		t.Record.Restore = f.partOf(h)
	}
	if m := f.Spec.Maintenance; m != nil && present(h) && (h.IsNew() || !h.Joined) {
		t.Record.Maintenance = record.Maintenance{ID: m.ID, Done: true}
	}
	return t
}

// recordHost finishes a create, adopts a member that is new to the
// configuration, and carries a new cluster name to the host.
func recordHost(f *Fleet, h *Host) step.Step {
	adopts, r := !f.Creating() && h.Joined && h.IsNew(), h.Record()
	if !f.Creating() && !adopts && (!h.Joined || r == nil || r.ClusterName == f.Spec.Name && r.Created) {
		return nil
	}
	return step.Record{Target: f.target(h), Creates: f.Creating(), Adopts: adopts, Uncompared: adopts && f.Package != nil && h.Facts.Unpackaged()}
}
