package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/plan/drift"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

// checkFixed refuses to change what a live cluster cannot survive.
func checkFixed(f *Fleet) problem.List {
	return checkEach(f.Hosts.Where(managed, f.follows), func(h *Host) (found problem.List) {
		n, advice, fixed := f.NodeOf(h), "Set it back, or build a new cluster.", h.recordOrEmpty().Fixed
		if h.Facts.Adopted() {
			fixed, advice = f.Distro.Fixed(n.AsOriginal()), "Give it the value that it has in engine_config, or null to cancel the package's."
		}
		for _, want := range f.Distro.Fixed(n) {
			if was, known := settingNamed(fixed, want.Name); known && !want.Movable && f.differs(was, want) {
				found.Add(problem.CannotChange.On(h.Key, "%s, which would break the cluster.", f.wouldChange(want.Name, was.Value, want.Value)).Advising("%s", advice))
			}
		}
		return found
	})
}

// checkMigrations refuses a restart that would change a setting whose data
// someone has to move. It goes by what the host runs with, so that one who has
// done that can state the result, and by the record only where that is not known.
func checkMigrations(f *Fleet) problem.List {
	return checkEach(f.Hosts.Where(managed, f.follows, func(h *Host) bool { return h.Work.Restart }), func(h *Host) (found problem.List) {
		n := f.NodeOf(h)
		var migrations []distro.Migration
		if !f.ManifestMode && (controller(h) || f.reconfigured(h)) {
			migrations = f.Distro.Migrations(n, f.foreseen(h))
		}
		for _, m := range migrations {
			if m.Running != m.Next && !h.restores(m) {
				found.Add(problem.CannotChange.On(h.Key, "%s, which would %s.", f.wouldChange(m.Name(), m.Running, m.Next), m.Harm).
					Advising("Give it the value that the host runs with in engine_config. "+
						"To change it, %s, restart each host with the new value by hand, and then state that value here.", m.Procedure))
			}
		}
		for _, want := range f.Distro.Fixed(n) {
			judged := slices.ContainsFunc(migrations, func(m distro.Migration) bool { return m.Name() == want.Name })
			if was, known := h.recorded(want.Name); known && want.Movable && !judged && f.differs(was, want) {
				found.Add(problem.CannotChange.On(h.Key, "%s, which would break the cluster.", f.wouldChange(want.Name, was.Value, want.Value)).
					Advising(`Set it back. If the host's own files have the new value already, plan with drift_detection = "live".`))
			}
		}
		return found
	})
}

// reconfigured reports whether a file that may set the engine up changes on h.
func (f *Fleet) reconfigured(h *Host) bool {
	return h.Facts.Adopted() || slices.ContainsFunc(h.Files, func(file drift.File) bool {
		isRead := file.Want.Packaged == nil || file.Have != nil || strings.HasPrefix(file.Want.Path, "/etc/")
		return file.Reason == record.Stale || isRead && f.contentOf(file) != nil
	})
}

// contentOf is nil for a file of the package that configures nothing.
func (f *Fleet) contentOf(file drift.File) []byte {
	if file.Want.Packaged != nil {
		return f.Package.Held(*file.Want.Packaged)
	}
	return file.Want.Content
}

// foreseen is the host with the files that it is to get.
func (f *Fleet) foreseen(h *Host) *survey.Host {
	next := *h.Facts
	next.Files = map[string]survey.File{}
	maps.Copy(next.Files, h.Facts.Files)
	for _, file := range h.Files {
		if content := f.contentOf(file); file.Reason == record.Stale {
			delete(next.Files, file.Want.Path)
		} else if content != nil {
			next.Files[file.Want.Path] = survey.File{Content: content}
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
	}) && !slices.ContainsFunc(h.Files, func(f drift.File) bool { return f.Reason == record.Stale })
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
func (f *Fleet) differs(was, want record.Setting) bool {
	return was.Value != want.Value && (!f.ManifestMode || !want.Secret && !slices.Contains(f.Spec.Secrets(), want.Value))
}

// shownSettings are those whose values a message may hold. Any other could
// be marked sensitive, which a provider cannot see.
const shownSettings = `cluster-cidr service-cidr cluster-dns cluster-domain cni flannel-backend data-dir node-ip
	networking.podSubnet networking.serviceSubnet networking.dnsDomain etcd.local.dataDir
	secrets-encryption secrets-encryption-provider snapshotter docker service-cluster-ip-range
	node-cidr-mask-size node-cidr-mask-size-ipv4 node-cidr-mask-size-ipv6`

func (f *Fleet) wouldChange(name, from, to string) string {
	key, flags, secrets := name, distro.MovableFlags(), f.Spec.Secrets()
	if i := slices.IndexFunc(flags, func(m distro.Movable) bool { return m.Name() == name }); i >= 0 {
		key = flags[i].Key
	}
	if !slices.Contains(strings.Fields(shownSettings), key) || slices.Contains(secrets, from) || slices.Contains(secrets, to) {
		return name + " would change"
	}
	return fmt.Sprintf("%s would change from %q to %q", name, from, to)
}
