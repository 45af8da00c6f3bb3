package kubeadm

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/yamldoc"
)

type restart struct {
	Node       string
	Controller bool
	// Version is the one to upgrade to, if any.
	Version string
	// Ignored are preflight checks, and Extras what live.sh is asked to do besides.
	Ignored, Extras []string
	// Server is where the kubelet is to be pointed, if anywhere. A load balancer must answer
	// first; the host's own API server need not, since this restart may be needed to mend it.
	Server   string
	Balanced bool
}

// Restart implements distro.Distro.
func (d Distro) Restart(n distro.Node, change distro.Change) host.Action {
	r := restart{Node: n.Name, Controller: n.Host.Role.IsController(), Ignored: []string{"CreateJob"}}
	if change.Upgrade {
		r.Version, r.Ignored = n.Version.String(), append(r.Ignored, n.Package.Engine.Kubeadm.IgnorePreflightErrors...)
		if disabled(clusterFragment(n), "dns") {
			r.Ignored = append(r.Ignored, "CoreDNSUnsupportedPlugins", "CoreDNSMigration")
		}
	} else if change.Configure && r.Controller && d.etcdChanged(n) {
		r.Extras = append(r.Extras, "etcd")
	}
	if change.Configure {
		r.Extras = append(r.Extras, "configure")
	}
	if change.Renew {
		r.Extras = append(r.Extras, "renew")
	}
	if change.Repoint {
		r.Server = kubeletServer(n)
		r.Balanced = r.Server == balancedURL(n)
	}
	return r
}

func (r restart) Run(ctx context.Context, m *host.Machine) (err error) {
	if r.Balanced {
		err = m.Do(ctx, "point_at_balancer", r.Server, m.Patience())
	} else if r.Server != "" {
		err = m.Do(ctx, "point_at", r.Server, "kubelet")
	}
	if err != nil {
		return err
	}
	function := "restart_worker"
	if r.Controller {
		function = "restart_controller"
	}
	return m.Job(ctx, function, r.Node, r.Version, strings.Join(r.Ignored, ","), strings.Join(r.Extras, " "), m.Patience())
}

// etcdChanged spares etcd a restart where it can. Writing its manifest again
// always causes one, since a joined member's names its first peers.
func (d Distro) etcdChanged(n distro.Node) bool {
	was, _ := yamldoc.ParseAll(n.Facts.Files[configFileOf(n)].Content)
	if n.Facts.Unpackaged() {
		was = []yamldoc.Map{originalsOf(n).cluster}
	}
	now := clusterConfiguration(n)
	same := slices.ContainsFunc(was, func(doc yamldoc.Map) bool {
		return doc["kind"] == now["kind"] && reflect.DeepEqual(doc["etcd"], now["etcd"]) && doc["imageRepository"] == now["imageRepository"]
	})
	// After an interruption, the file may be new already.
	return !same || n.Facts.Record != nil && n.Facts.Record.Pending != "" ||
		slices.ContainsFunc(d.Unapplied(n), func(key string) bool { return strings.HasPrefix(key, "etcd") })
}
