package plan

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

const (
	// maxSkew keeps well inside the five minutes by which Kubernetes backdates certificates.
	maxSkew = time.Minute
	// headroom is what the engine needs beside its files to start at all.
	headroom = 512 << 20
)

// checkMachines refuses to install on a machine that cannot be a node.
func checkMachines(f *Fleet) (found problem.List) {
	for _, h := range f.Hosts.Where(observed, joining) {
		if !h.Facts.Systemd {
			found.Add(problem.NoSystemd.On(h.Key, "the engine runs as systemd units."))
		}
		if err := cluster.CheckNodeName(h.NodeName); err != nil || h.NodeName == "localhost" {
			found.Add(problem.NoUsableName.On(h.Key, "%q cannot name a node.", h.NodeName))
		}
		switch {
		case h.Address == "" && h.PrivateInterface != "":
			found.Add(problem.NoPrivateAddress.On(h.Key, "it has no address on %q; it has %s.", h.PrivateInterface, addresses(h.Facts)).At("hosts.private_interface"))
		case h.Address == "":
			found.Add(problem.NoPrivateAddress.On(h.Key, "no address for other nodes to use was found."))
		case len(h.Facts.Addresses) > 0 && !h.Facts.Has(h.Address):
			found.Add(problem.WrongPrivateAddress.On(h.Key, "%s is not among its addresses (%s).", h.Address, addresses(h.Facts)))
		}
	}
	return found
}

// checkClocks compares each host with the leader. A new node's certificates
// would not be valid yet, or any more; a joined one is only warned about.
func checkClocks(f *Fleet) (found problem.List) {
	if f.Leader() == nil || f.Leader().Facts == nil {
		return found
	}
	for _, h := range f.Hosts.Where(observed) {
		skew := (h.Facts.Skew - f.Leader().Facts.Skew).Abs()
		if skew <= maxSkew {
			continue
		}
		found.Add(problem.WrongClock.On(h.Key, "its clock is %s from that of %s, and certificates need them within %s.",
			skew.Round(time.Second), f.Leader().Key, maxSkew).WarningIf(h.Joined))
	}
	return found
}

// checkDisks refuses to send files that would not fit, or could not run.
func checkDisks(f *Fleet) problem.List {
	return checkEach(f.Hosts.Where(observed), func(h *Host) (found problem.List) {
		uploads := h.uploads()
		if len(uploads) == 0 {
			return nil
		}
		bulk, need := f.Distro.Directories(f.NodeOf(h)).Own[0], map[survey.Disk]int64{}
		use := func(path string, size int64) survey.Disk {
			disk, ok := h.Facts.DiskOf(path)
			if ok {
				need[disk] += size
			}
			return disk
		}
		staging, _ := h.Facts.DiskOf(record.Dir)
		for _, file := range uploads {
			disk := use(file.Path, file.Size)
			if disk != staging {
				use(record.Dir, file.Size)
			}
			if file.Kind == record.KindImage || file.Kind == record.KindPackage {
				use(bulk, 2*file.Size) // the runtime keeps it both packed and unpacked
			}
			if disk.NoExec && file.Mode&0o111 != 0 {
				found.Add(problem.NoExec.On(h.Key, "programs of the package go on %s.", disk.Mount))
			}
		}
		if !h.Joined {
			if disk := use(bulk, headroom); disk.NoExec {
				found.Add(problem.NoExec.On(h.Key, "the engine runs programs from %s, on %s.", bulk, disk.Mount))
			}
		}
		for _, disk := range slices.SortedFunc(maps.Keys(need), func(a, b survey.Disk) int { return cmp.Compare(a.Mount, b.Mount) }) {
			if need[disk] > disk.Free {
				found.Add(problem.NoSpace.On(h.Key, "%s has %s free and needs about %s.",
					disk.Mount, humanize.Bytes(uint64(disk.Free)), humanize.Bytes(uint64(need[disk]))))
			}
		}
		return found
	})
}

func checkCertificates(f *Fleet) (found problem.List) {
	for _, h := range f.Hosts.Where(f.compared) {
		if c := h.Facts.Engine.Certificate; !c.Expires.IsZero() && !Due(c, f.Now) && c.Expires.Sub(f.Now) < warnBefore {
			found.Add(problem.CertificatesExpire.On(h.Key, "the first expires on %s.", c.Expires.UTC().Format(time.DateOnly)))
		}
	}
	return found
}

func checkPreparation(f *Fleet) (found problem.List) {
	for _, h := range f.Hosts {
		if found.Add(h.unprepared...); h.postponed {
			found.Add(problem.RejoinsLater.On(h.Key, "its earlier membership cannot be dropped until a controller serves."))
		}
	}
	return found
}

// checkEndpoint refuses to tell other nodes an address for the API that means the controller only on the operator's machine.
func checkEndpoint(f *Fleet) problem.List {
	h := f.Hosts.Where(controller, present).First()
	if h == nil || len(f.Hosts.Where(present)) == 1 || f.Spec.LoadBalancer != "" || h.Resolved != f.Spec.APIHost() || !cluster.IsLoopback(h.Resolved) {
		return nil
	}
	return problem.List{problem.EndpointOnLoopback.On(h.Key, "ssh_config has it at %s, where the other nodes would not find it.", h.Resolved)}
}
