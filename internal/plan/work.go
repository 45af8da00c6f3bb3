package plan

import (
	"net/netip"
	"path"
	"slices"
	"time"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/plan/drift"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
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
	// Restart is set when anything here takes a restart, and then stands for all of them.
	Restart bool
	step.Reasons
	// OwnServer is to be given up.
	OwnServer distro.OwnServer
	// Preload is set when it gets the new images ahead of its turn, or although it has none.
	Preload bool
	// Backup is set when the datastore must be saved first.
	Backup bool
	// Maintain is set when it has yet to finish the maintenance that is stated.
	Maintain bool
	// Stopped and Disabled name the engine's units that are so.
	Stopped, Disabled []string
}

func (f *Fleet) workOf(h *Host) Work {
	var w Work
	if f.follows(h) {
		w = f.fileWork(h)
	}
	for _, s := range h.Facts.Engine.Services {
		if !s.Active {
			w.Stopped = append(w.Stopped, s.Name)
		}
		if !s.Enabled {
			w.Disabled = append(w.Disabled, s.Name)
		}
	}
	if len(h.Facts.Engine.Services) == 0 && !f.ManifestMode && !h.memberUp() { // its unit has gone
		w.Stopped = f.Distro.Needs(f.NodeOf(h)).Units
	}
	// What it lacks may be what it needs to start.
	w.Restart = w.Restart || len(w.Stopped) > 0 && w.Install && len(h.damaged()) > 0
	w.OwnServer = f.serverToLeave(h, len(w.Stopped) > 0)
	w.Repoints = w.OwnServer.File
	if c := h.Facts.Engine.Certificate; Due(c, f.Now) {
		w.Expiry = c.Expires
	}
	w.Registers = h.Node == nil && f.Cluster.Nodes != nil
	w.Restart = w.Restart || w.Registers || len(w.Restores) > 0 || w.Repoints != "" || !w.Expiry.IsZero()
	w.Renews = !w.Expiry.IsZero() || h.pending() == record.Renewing
	w.Resumes = h.pending() != "" && !w.Restart
	w.Restart, w.Maintain = w.Restart || w.Resumes, f.owesMaintenance(h)
	return w
}

func (f *Fleet) fileWork(h *Host) (w Work) {
	running := h.Node != nil && !h.Node.Version.IsZero() && h.Node.Version != f.Version
	w.Upgrade = h.Facts.Engine.Version != f.Version || running || h.pending() == record.Upgrading
	// An interrupted run may have placed its files and not recorded them.
	w.Install, w.Restart = w.Upgrade || h.pending() != "" || h.Facts.Unpackaged(), w.Upgrade
	for _, file := range h.Files {
		if file.Want.Kind != record.KindManifest {
			w.Install, w.Restart, w.Backup = true, w.Restart || h.restartsFor(file), w.Backup || file.Want.Backup
		}
	}
	if !w.Restart && !f.ManifestMode {
		w.Restores = f.Distro.Unapplied(f.NodeOf(h))
	}
	return w
}

// restartsFor reports whether the engine only reads a file when it starts.
func (h *Host) restartsFor(f drift.File) bool {
	isManifest := h.Record().Manifest(f.Want.Path) != nil || path.Base(path.Dir(f.Want.Path)) == "manifests" ||
		slices.ContainsFunc(h.Want.Manifests, func(m record.Manifest) bool { return m.File == f.Want.Path })
	inert := len(f.Keys) > 0 && !slices.ContainsFunc(f.Keys, func(key string) bool { return !slices.Contains(f.Want.Inert, key) })
	return f.Reason != record.WrongMode && !f.InEffect && f.Want.Kind != record.KindImage && f.Want.Kind != record.KindChart && !isManifest && !inert
}

// serverToLeave is what would take a host down with one controller. One that we did not
// set up, or do not now, may have a proxy of its own, and is left alone unless it must move.
func (f *Fleet) serverToLeave(h *Host, isStopped bool) distro.OwnServer {
	own := f.Distro.OwnServer(f.NodeOf(h))
	if own.File != "" && (own.Leaving || f.follows(h) && !h.Facts.Adopted() || !isStopped && f.cutOff(h, own.Address)) {
		return own
	}
	return distro.OwnServer{}
}

// cutOff reports whether h is not Ready, and its server is no host's.
// A controller's removal leaves that behind on a host that it could not reach.
func (f *Fleet) cutOff(h *Host, server netip.Addr) bool {
	ours := f.Hosts.Where(func(o *Host) bool { return !o.Leaving() && o.Address == server.String() })
	return server.IsGlobalUnicast() && len(ours) == 0 && f.Cluster.Nodes != nil && (h.Node == nil || !h.Node.Ready)
}

// Due reports whether a certificate should be renewed. One issued for a short
// time must be half spent, or each renewal would plan the next.
func Due(c survey.Validity, now time.Time) bool {
	return !c.Expires.IsZero() && c.Expires.Sub(now) < min(renewBefore, c.Expires.Sub(c.Issued)/2)
}
