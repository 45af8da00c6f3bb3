package survey

import "strings"

// Kernel is what an engine needs of a host's kernel, and may not find.
type Kernel struct {
	Release                  string
	CgroupV1, RebootRequired bool
	// NoBridgeFilter is set when a host that has yet to join has no br_netfilter to load.
	NoBridgeFilter bool
}

var _ = fact(`read -r release </proc/sys/kernel/osrelease
facts kernel release "$release"
! reboot_required || echo reboot-required
[ -e /sys/fs/cgroup/cgroup.controllers ] || echo cgroup-v1
[ -n "$joined" ] || [ -d /proc/sys/net/bridge ] || modprobe -n br_netfilter >/dev/null || echo no-bridge-filter`, func(h *Host, s sections) {
	text := string(s["kernel"])
	h.Kernel = Kernel{CgroupV1: strings.Contains(text, "cgroup-v1"), NoBridgeFilter: strings.Contains(text, "no-bridge-filter")}
	h.Kernel.Release, h.Kernel.RebootRequired = pairs(s["kernel"])["release"], strings.Contains(text, "reboot-required")
})
