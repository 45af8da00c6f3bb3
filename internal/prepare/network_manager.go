package prepare

import (
	"context"
	_ "embed"
	"strings"

	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/host"
)

//go:embed network_manager.sh
var networkManagerActions string

const networkManagerProbe = `unmanaged_file=/etc/NetworkManager/conf.d/zz-cargoship.conf
report_network_manager() {
	[ ! -d /etc/NetworkManager/conf.d ] || echo installed
	prepared network_manager || return 0
	expect_copy $unmanaged_file /var/lib/cargoship/prepared/network_manager/written
}`

// unmanagedLinks has a section of its own, so that it adds to the site's list of unmanaged devices.
const unmanagedLinks = `[device-cargoship]
match-device=interface-name:cni0;interface-name:flannel*;interface-name:cali*;interface-name:tunl*;interface-name:vxlan.calico;` +
	`interface-name:vxlan-v6.calico;interface-name:wireguard.cali;interface-name:wg-v6.cali;interface-name:cilium_*;interface-name:kube-ipvs0
managed=0
`

// NetworkManager keeps that program, where a host has it, off the network plugin's interfaces.
func NetworkManager() Task {
	return NewTask("network_manager", networkManagerProbe, networkManagerActions, func(t Target) Need {
		// A host that was joined without it runs, and is left so.
		wanted := t.Facts != nil && (!t.Facts.Engine.Joined || t.Facts.Record.Preparation("network_manager") != nil)
		return Need{
			Title: "NetworkManager settings", Note: "keep NetworkManager off the pod network", Observed: true,
			Unknown: !wanted || strings.TrimSpace(t.Report("network_manager").Text) != "installed",
			Digest:  digest.Of(unmanagedLinks), Change: networkManagerChange{},
		}
	})
}

type networkManagerChange struct{}

func (networkManagerChange) Apply(ctx context.Context, s host.Session) error {
	return s.Feed(ctx, []byte(unmanagedLinks), "apply_network_manager")
}
