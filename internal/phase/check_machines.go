package phase

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/record"
)

const (
	// maxSkew keeps well inside the five minutes by which Kubernetes backdates certificates.
	maxSkew = time.Minute
	// headroom is what the engine needs beside its files to start at all.
	headroom = 512 << 20
)

// checkMachines refuses to install on a machine that cannot be a node.
func checkMachines(v *View) {
	for _, h := range v.Hosts.Where(observed, joining) {
		if !h.Facts.Systemd {
			v.refusals.Addf(h.Key, "Host does not run systemd", "the engine runs as systemd units. Use an operating system that boots with systemd.")
		}
		if err := cluster.CheckNodeName(h.NodeName); err != nil || h.NodeName == "localhost" {
			v.refusals.Addf(h.Key, "Host has no usable name", "%q cannot name a node. Set hostname on this host.", h.NodeName)
		}
		switch {
		case h.Address == "" && h.PrivateInterface != "":
			v.refusals.Addf(h.Key, "Host has no private address", "it has no address on %q; it has %s. Correct private_interface.", h.PrivateInterface, addresses(h.Facts))
		case h.Address == "":
			v.refusals.Addf(h.Key, "Host has no private address", "no address for other nodes to use was found. Set private_address.")
		case len(h.Facts.Addresses) > 0 && !h.Facts.Has(h.Address):
			v.refusals.Addf(h.Key, "Host does not have its private address", "%s is not among its addresses (%s). Correct private_address.", h.Address, addresses(h.Facts))
		}
	}
}

// checkClocks compares each host with the leader. A new node's certificates
// would not be valid yet, or any more; a joined one is only warned about.
func checkClocks(v *View) {
	if v.Leader == nil || v.Leader.Facts == nil {
		return
	}
	for _, h := range v.Hosts.Where(observed) {
		skew := (h.Facts.Skew - v.Leader.Facts.Skew).Abs()
		if skew <= maxSkew {
			continue
		}
		problems := &v.refusals
		if h.Joined {
			problems = &v.warnings
		}
		problems.Addf(h.Key, "Host's clock is wrong", "its clock is %s from that of %s, and certificates need them within %s. Synchronise them, with NTP for example.",
			skew.Round(time.Second), v.Leader.Key, maxSkew)
	}
}

// checkDisks refuses to send files that would not fit, or could not run.
func checkDisks(v *View) {
	v.forEach(v.Hosts.Where(observed), func(v *View, h *Host) {
		uploads := h.Uploads()
		if len(uploads) == 0 {
			return
		}
		dirs := v.Distro.Directories(v.NodeOf(h))
		need := map[facts.Disk]int64{}
		use := func(path string, size int64) (facts.Disk, bool) {
			disk, ok := h.Facts.DiskOf(path)
			if ok {
				need[disk] += size
			}
			return disk, ok
		}
		staging, _ := h.Facts.DiskOf(record.Dir)
		for _, f := range uploads {
			disk, _ := use(f.Path, f.Size)
			if disk != staging {
				use(record.Dir, f.Size)
			}
			if f.Kind == record.KindImage || f.Kind == record.KindPackage {
				use(dirs.Own[0], 2*f.Size) // the runtime keeps it both packed and unpacked
			}
			if disk.NoExec && f.Mode&0o111 != 0 {
				v.refusals.Addf(h.Key, "Filesystem is mounted noexec", "programs of the package go on %s. Mount it without noexec.", disk.Mount)
			}
		}
		if !h.Joined {
			if disk, _ := use(dirs.Own[0], headroom); disk.NoExec {
				v.refusals.Addf(h.Key, "Filesystem is mounted noexec", "the engine runs programs from %s, on %s. Mount it without noexec.", dirs.Own[0], disk.Mount)
			}
		}
		for _, disk := range slices.SortedFunc(maps.Keys(need), func(a, b facts.Disk) int { return cmp.Compare(a.Mount, b.Mount) }) {
			if need[disk] > disk.Free {
				v.refusals.Addf(h.Key, "Not enough disk space", "%s has %s free and needs about %s. Free some space, or grow it.",
					disk.Mount, drift.Size(disk.Free), drift.Size(need[disk]))
			}
		}
	})
}
