package phase

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/record"
)

const cannotChange = "Setting cannot change on a live cluster"

// checkFixed refuses to change what a live cluster cannot survive.
func checkFixed(v *View) {
	for _, h := range v.Hosts.Where(managed, v.Follows) {
		n, advice := v.NodeOf(h), "Set it back, or build a new cluster."
		var fixed []record.Setting
		if h.Facts.Adopted() {
			fixed, advice = v.Distro.Fixed(n.AsFound()), "Give it the value that it has in engine_config, or null to cancel the package's."
		} else {
			fixed = h.Record().Fixed
		}
		for _, want := range v.Distro.Fixed(n) {
			if was, known := settingNamed(fixed, want.Name); known && !want.Movable && v.differs(was, want) {
				v.refusals.Addf(h.Key, cannotChange, "%s, which would break the cluster. Nothing was changed. %s", v.wouldChange(want.Name, was.Value, want.Value), advice)
			}
		}
	}
}

// checkMigrations refuses a restart that would change a setting whose data
// someone has to move. It goes by what the host runs with, so that one who has
// done that can state the result, and by the record only where that is not known.
func checkMigrations(v *View) {
	v.forEach(v.Hosts.Where(managed, v.Follows, func(h *Host) bool { return h.Work.Restart }), func(v *View, h *Host) {
		n := v.NodeOf(h)
		var migrations []distro.Migration
		if !v.Imagined {
			migrations = v.Distro.Migrations(n, v.foreseen(h))
		}
		for _, m := range migrations {
			if m.Running != m.Next && !h.restores(m) {
				v.refusals.Addf(h.Key, cannotChange, "%s, which would %s. Nothing was changed. Give it the value that the host runs with in engine_config. "+
					"To change it, %s, restart each host with the new value by hand, and then state that value here.", v.wouldChange(m.Name(), m.Running, m.Next), m.Harm, m.Procedure)
			}
		}
		for _, want := range v.Distro.Fixed(n) {
			judged := slices.ContainsFunc(migrations, func(m distro.Migration) bool { return m.Name() == want.Name })
			if was, known := h.recorded(want.Name); known && want.Movable && !judged && v.differs(was, want) {
				v.refusals.Addf(h.Key, cannotChange, "%s, which would break the cluster. Nothing was changed. Set it back. "+
					"If the host's own files have the new value already, plan with drift_detection = \"live\".", v.wouldChange(want.Name, was.Value, want.Value))
			}
		}
	})
}

// foreseen is the host with the files that it is to get.
func (v *View) foreseen(h *Host) *facts.Host {
	next := *h.Facts
	next.Files = map[string]facts.File{}
	maps.Copy(next.Files, h.Facts.Files)
	for _, f := range h.Files {
		content := f.Want.Content
		if f.Want.Packaged != nil {
			content = v.Package.Held(*f.Want.Packaged)
		}
		if f.Reason == drift.Stale {
			delete(next.Files, f.Want.Path)
		} else if content != nil {
			next.Files[f.Want.Path] = facts.File{Content: content}
		}
	}
	return &next
}

// restores reports whether a setting that has gone from the host's files only
// gets back the value that we gave it. A record that does not list the setting
// vouches for it by the files that it was written into.
func (h *Host) restores(m distro.Migration) bool {
	if m.Running != m.Default {
		return false
	}
	if was, known := h.recorded(m.Name()); known {
		return was.Value == m.Next
	}
	return !slices.ContainsFunc(h.Want.Files, func(f distro.File) bool {
		written := h.Record().File(f.Path)
		return (f.Kind == record.KindConfig || f.Kind == record.KindFile) && (written == nil || written.Source != f.Source)
	}) && !slices.ContainsFunc(h.Files, func(f drift.File) bool { return f.Reason == drift.Stale })
}

func (h *Host) recorded(name string) (record.Setting, bool) {
	if h.Record() == nil {
		return record.Setting{}, false
	}
	return settingNamed(h.Record().Fixed, name)
}

func settingNamed(settings []record.Setting, name string) (record.Setting, bool) {
	if i := slices.IndexFunc(settings, func(s record.Setting) bool { return s.Name == name }); i >= 0 {
		return settings[i], true
	}
	return record.Setting{}, false
}

// differs leaves write-only values to the apply, when a plan has only stand-ins for them.
func (v *View) differs(was, want record.Setting) bool {
	return was.Value != want.Value && (!v.Imagined || !want.Secret && !slices.Contains(v.Spec.Secrets(), want.Value))
}

// shownSettings are those whose values a message may hold. Any other could
// be marked sensitive, which a provider cannot see.
const shownSettings = `cluster-cidr service-cidr cluster-dns cluster-domain cni flannel-backend data-dir node-ip
	networking.podSubnet networking.serviceSubnet networking.dnsDomain etcd.local.dataDir
	secrets-encryption secrets-encryption-provider snapshotter docker service-cluster-ip-range
	node-cidr-mask-size node-cidr-mask-size-ipv4 node-cidr-mask-size-ipv6`

func (v *View) wouldChange(name, from, to string) string {
	key, secrets := name[strings.LastIndex(name, " ")+1:], v.Spec.Secrets()
	if !slices.Contains(strings.Fields(shownSettings), strings.TrimPrefix(key, "--")) || slices.Contains(secrets, from) || slices.Contains(secrets, to) {
		return name + " would change"
	}
	return fmt.Sprintf("%s would change from %q to %q", name, from, to)
}
