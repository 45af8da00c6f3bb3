package phase

import (
	"net/netip"
	"path"
	"slices"
	"time"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/record"
)

const (
	day = 24 * time.Hour
	// Certificates are warned about, and then renewed, this long before they expire.
	warnBefore  = 60 * day
	renewBefore = 30 * day
)

// Work is what a joined host needs, beside manifests and labels.
type Work struct {
	// Install is set when files are to be placed or pruned.
	Install bool
	Upgrade bool
	Renew   bool
	// Tie is to be ended.
	Tie distro.Tie
	// Backup is set when the datastore must be saved first.
	Backup bool
	// Restart is set when anything here takes a restart, and then stands for all of them.
	Restart bool
	// Stopped and Disabled name the engine's units that are so.
	Stopped, Disabled []string
	// Reasons say what differs, apart from the version and the units.
	Reasons []string
}

// managed hosts are those that are compared and repaired.
func managed(h *Host) bool { return present(h) && h.Joined && h.Facts != nil }

// Follows reports whether the package decides a joined host's files.
func (v *View) Follows(h *Host) bool {
	return v.Package != nil && (!h.Holds() || h.Facts.Engine.Version == v.Version)
}

// assess works out what each joined host needs. One that is new to the
// configuration is only adopted, since the plan could promise no more.
func assess(v *View) {
	v.forEach(v.Hosts.Where(managed, func(h *Host) bool { return v.Creating() || !h.IsNew() }), func(v *View, h *Host) {
		w := &h.Work
		for _, s := range h.Facts.Engine.Services {
			if !s.Active {
				w.Stopped = append(w.Stopped, s.Name)
			}
			if !s.Enabled {
				w.Disabled = append(w.Disabled, s.Name)
			}
		}
		if v.Follows(h) {
			v.assessFiles(h)
		} else {
			v.explainUnfollowed(h)
		}
		v.assessTie(h)
		if h.Node == nil && v.Cluster.Nodes != nil {
			w.restartFor("register its Node again")
		}
		v.assessCertificates(h)
		if r := h.Record(); r != nil && r.Pending != "" {
			if w.Renew = w.Renew || r.Pending == record.Renewing; !w.Restart {
				w.restartFor("finish an interrupted restart")
			}
		}
	})
}

func (w *Work) restartFor(reason string) {
	w.Restart, w.Reasons = true, append(w.Reasons, reason)
}

func (v *View) assessFiles(h *Host) {
	w := &h.Work
	running := h.Node != nil && !h.Node.Version.IsZero() && h.Node.Version != v.Version
	w.Upgrade = h.Facts.Engine.Version != v.Version || running || h.pending() == record.Upgrading
	// An interrupted run may have placed its files and not recorded them.
	w.Install, w.Restart = w.Upgrade || h.pending() != "", w.Upgrade
	var names []string
	for _, f := range h.Files {
		if f.Want.Kind == record.KindManifest {
			continue
		}
		w.Install, w.Restart, w.Backup = true, w.Restart || h.restartsFor(f), w.Backup || f.Want.Backup
		switch {
		case f.Want.Why != "":
			w.Reasons = append(w.Reasons, "write "+f.Describe())
		case !f.InEffect && (!w.Upgrade || f.Want.Kind == record.KindConfig):
			names = append(names, f.Describe())
		}
	}
	if h.Facts.Adopting() {
		v.takeOver(h)
	}
	if len(names) > 4 {
		names = append(names[:3], drift.Count(len(names)-3, "more file"))
	}
	if len(names) > 0 {
		w.Reasons = append(w.Reasons, "update "+list(names))
	}
	if w.Restart || v.Imagined {
		return
	}
	if keys := v.Distro.Unapplied(v.NodeOf(h)); len(keys) > 0 {
		w.restartFor("restore " + list(keys))
	}
}

// restartsFor reports whether the engine only reads a file when it starts.
func (h *Host) restartsFor(f drift.File) bool {
	isManifest := h.Record().Manifest(f.Want.Path) != nil || path.Base(path.Dir(f.Want.Path)) == "manifests" ||
		slices.ContainsFunc(h.Want.Manifests, func(m record.Manifest) bool { return m.File == f.Want.Path })
	inert := len(f.Keys) > 0 && !slices.ContainsFunc(f.Keys, func(key string) bool { return !slices.Contains(f.Want.Inert, key) })
	return f.Reason != drift.WrongMode && !f.InEffect && f.Want.Kind != record.KindImage && !isManifest && !inert
}

// explainUnfollowed says so when settings cannot reach a host's files.
func (v *View) explainUnfollowed(h *Host) {
	switch {
	case h.Facts.Adopting() || v.Memory.Imported != nil && v.Package == nil:
		v.explainUnapplied(h)
	case h.Record().Declared == v.Declared(h):
	case v.Package == nil:
		v.refusePackage("No package to configure from", "A setting of the engine changed, and its files are rendered from the package. Set package.")
	default:
		v.warnings.Addf(h.Key, "Held host keeps its configuration", "its files are those of its own version, so changed settings reach it when hold_version is lifted.")
	}
}

// assessTie keeps a host from going down with one controller. One that we did not
// set up, or do not now, may have a proxy of its own, and is left alone unless it must move.
func (v *View) assessTie(h *Host) {
	tie := v.Distro.Tie(v.NodeOf(h))
	if tie.Setting != "" && (tie.Leaving || v.Follows(h) && !h.Facts.Adopted() || v.cutOff(h, tie.Address)) {
		h.Work.Tie = tie
		h.Work.restartFor("restore " + tie.Setting)
	}
}

// cutOff reports whether h runs and is not Ready, and its server is no host's.
// A controller's removal leaves that behind on a host that it could not reach.
func (v *View) cutOff(h *Host, server netip.Addr) bool {
	ours := v.Hosts.Where(func(o *Host) bool { return !o.Leaving() && o.Address == server.String() })
	return server.IsGlobalUnicast() && len(ours) == 0 && !stopped(h) && v.Cluster.Nodes != nil && (h.Node == nil || !h.Node.Ready)
}

func (v *View) assessCertificates(h *Host) {
	c := h.Facts.Engine.Certificate
	switch {
	case c.Expires.IsZero():
	case Due(c, v.Now):
		h.Work.Renew = true
		h.Work.restartFor("renew certificates that expire on " + c.Expires.UTC().Format(time.DateOnly))
	case c.Expires.Sub(v.Now) < warnBefore:
		v.warnings.Addf(h.Key, "Certificates expire soon", "the first expires on %s. A plan within %d days of that renews them, with a restart.",
			c.Expires.UTC().Format(time.DateOnly), int(renewBefore/day))
	}
}

// Due reports whether a certificate should be renewed. One issued for a short
// time must be half spent, or each renewal would plan the next.
func Due(c facts.Validity, now time.Time) bool {
	return c.Expires.Sub(now) < min(renewBefore, c.Expires.Sub(c.Issued)/2)
}
