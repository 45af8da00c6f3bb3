package prepare

import (
	"context"
	_ "embed"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/survey"
)

var (
	//go:embed virtual_ip_probe.sh
	virtualIPProbe string
	//go:embed virtual_ip.sh
	virtualIPActions string
	//go:embed virtual_ip_watcher.sh
	virtualIPWatcher string
)

// addressUnit stops before the network does, so that a shutdown hands the address over.
const addressUnit = `[Unit]
Description=Hold the address of the Kubernetes API while this host serves it
Wants=network-online.target
After=network-online.target

[Service]
Environment=PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/bin
ExecStart=/bin/sh /var/lib/cargoship/prepared/virtual_ip/watcher
ExecReload=/bin/sh -c "kill -HUP $MAINPID"
ExecStopPost=/bin/sh /var/lib/cargoship/prepared/virtual_ip/watcher release
RuntimeDirectory=cargoship-address
Restart=always
RestartSec=2

[Install]
WantedBy=multi-user.target
`

// VirtualIP has one controller at a time hold an address, of those whose API server is ready.
func VirtualIP() Task {
	return NewTask(host.AddressTask, virtualIPProbe, virtualIPActions, planVirtualIP)
}

// HeldAddress is the one that a host is set up to hold, if it is valid.
func HeldAddress(h *survey.Host) netip.Addr {
	if h == nil {
		return netip.Addr{}
	}
	_, text, _ := strings.Cut(h.Reports[host.AddressTask].Text, "holds ")
	address, _ := netip.ParseAddr(strings.TrimSpace(text))
	return address
}

func planVirtualIP(t Target) Need {
	need, address := Need{Title: "virtual IP", Note: "hold the virtual IP in turn"}, t.Spec.VirtualIP
	if !address.IsValid() {
		return need
	}
	own, _ := netip.ParseAddr(t.Address) // it is invalid until the host is observed
	report, probed := survey.Report{}, false
	if t.Facts != nil {
		report, probed = t.Facts.Reports[host.AddressTask]
	}
	if own == address || t.Host.Reached() == address.String() || probed && t.Facts.Has(address.String()) && HeldAddress(t.Facts) != address {
		need.Problems.Add(problem.BadVirtualIP.On(t.Host.Key, "it is an address of this host."))
	}
	if !t.Host.Role.IsController() {
		return need
	}
	follows := t.Leader.Bare() && t.Leader != t.Facts // the leader of a create is ahead, and may hold it by then
	c := addressChange{Address: address, Own: own, Peers: t.Peers.Controllers, Fresh: !t.Peers.HoldAddress && !follows}
	need.Digest, need.FollowsPeers = digest.Of(fmt.Sprint(address, t.Peers.Controllers)), true
	if probed {
		c.Link, c.OwnLink = linkFor(t.Facts, address), t.Facts.InterfaceOf(t.Address)
		if c.Link == "" || own.Is4() != address.Is4() {
			need.Problems.Add(problem.BadVirtualIP.On(t.Host.Key, "it is on none of this controller's networks, or not of its private address's family."))
		}
		if !strings.Contains(report.Text, "installed") && !carriesKeepalived(t.Node) {
			need.Problems.Add(problem.NoKeepalived.On(t.Host.Key, "it has none, and the package brings none."))
		}
	}
	need.Change = c
	return need
}

// linkFor is the interface whose network has room for the address.
func linkFor(h *survey.Host, address netip.Addr) string {
	for _, a := range h.Addresses {
		// The first address of a network is not a host's, and neither is the last.
		if a.IP != address && a.Network.Contains(address.Prev()) && a.Network.Contains(address.Next()) {
			return a.Interface
		}
	}
	return ""
}

func carriesKeepalived(n distro.Node) bool {
	return slices.ContainsFunc(n.Packaged(), func(f bundle.File) bool {
		name := path.Base(f.Target)
		return name == "keepalived" || strings.HasPrefix(name, "keepalived") && slices.Contains([]string{".deb", ".rpm"}, path.Ext(name))
	})
}

type addressChange struct {
	// Address goes on Link. The controllers agree on its holder from their private addresses, this one's being Own on OwnLink.
	Address, Own  netip.Addr
	Link, OwnLink string
	Peers         []netip.Addr
	// Fresh is set when no controller could hold the address yet, so that whoever answers for it is a stranger.
	Fresh bool
}

func (c addressChange) Apply(ctx context.Context, s host.Session) error {
	if c.Fresh {
		if err := s.Do(ctx, "check_free", append([]string{c.Address.String(), c.Link}, collection.Map(c.Peers, netip.Addr.String)...)...); err != nil {
			return err
		}
	}
	watcher := survey.Library + s.Engine.Detection() + "engines=" + s.Engine.Name() + "\n" + virtualIPWatcher
	return s.Do(ctx, "apply_virtual_ip", c.Address.String(), c.settings(), watcher, addressUnit)
}

// settings talk to the other controllers alone, so that no other cluster or router hears them. A controller
// that is alone falls back to multicast, where its ID and password, which is no secret, tell it from others.
func (c addressChange) settings() string {
	var peers, password string
	for _, peer := range c.Peers {
		if peer != c.Own {
			peers += "    " + peer.String() + "\n"
		}
	}
	if peers != "" {
		peers = fmt.Sprintf("  unicast_src_ip %s\n  check_unicast_src\n  unicast_peer {\n%s  }\n", c.Own, peers)
	}
	if c.Address.Is4() {
		password = fmt.Sprintf("  authentication {\n    auth_type PASS\n    auth_pass %.8s\n  }\n", digest.Sum(c.Address.String()))
	}
	return fmt.Sprintf(`global_defs {
  script_user root
  enable_script_security
}
vrrp_instance api {
  notify_master "/bin/sh /var/lib/cargoship/prepared/virtual_ip/watcher demote"
  interface %s
  state BACKUP
  nopreempt
  virtual_router_id %d
  advert_int 1
  garp_master_refresh 30
%s%s  virtual_ipaddress {
    %s dev %s
  }
}
`, c.OwnLink, max(1, c.Address.As16()[15]), password, peers, netip.PrefixFrom(c.Address, c.Address.BitLen()), c.Link)
}
