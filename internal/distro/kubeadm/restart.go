package kubeadm

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/yamldoc"
)

type restart struct {
	Node       string
	Controller bool
	// Version is the one to upgrade to, if any.
	Version string
	// Ignored are preflight checks.
	Ignored []string
	// Configure puts our files into effect, Etcd writes its manifest anew as well, and Renew renews the certificates.
	Configure, Etcd, Renew bool
	// AddOns are the edits to carry out once it is back.
	AddOns []addOnEdit
	// Resumes is set when an earlier run may have got through kubeadm's upgrade.
	Resumes bool
	// Server is where the kubelet is to be pointed, if anywhere. A load balancer must answer
	// first; the host's own API server need not, since this restart may be needed to mend it.
	Server   string
	Balanced bool
	// Follows is set when it is to be pointed at the only controller, wherever that is by then.
	Follows bool `json:",omitempty"`
}

// Restart implements distro.Distro.
func (Distro) Restart(n distro.Node, change distro.Change) host.Action {
	r := restart{Node: n.Name, Controller: n.Host.Role.IsController(), Ignored: []string{"CreateJob"}, Configure: change.Configure, Renew: change.Renew}
	if change.Upgrade {
		r.Version, r.Ignored = n.Version.String(), append(r.Ignored, n.Package.Engine.Kubeadm.IgnorePreflightErrors...)
		if disabled(clusterFragment(n), "dns") {
			r.Ignored = append(r.Ignored, "CoreDNSUnsupportedPlugins", "CoreDNSMigration")
		}
	}
	r.Resumes = n.Facts.Record != nil && n.Facts.Record.Pending == record.Upgrading
	r.Etcd = !change.Upgrade && change.Configure && r.Controller && etcdChanged(n)
	if change.Configure {
		r.AddOns = addOnEdits(n)
	}
	if change.Repoint {
		r.Server = kubeletServer(n)
		r.Balanced = r.Server == balancedURL(n)
	}
	r.Follows = change.Restored && n.Spec.LoadBalancer == ""
	return r
}

// Run leaves the bound to the host, which has one for each of its waits. kubeadm's own have kubeadm's.
func (r restart) Run(ctx context.Context, m *host.Machine) (err error) {
	if r.Follows {
		r.Server = apiURL(m.Cluster.Leader.Address)
	}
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
	extras := when(r.Etcd, "etcd ") + when(r.Configure, "configure ") + when(r.Renew, "renew ") + when(r.Resumes, "resume")
	err = m.Job(ctx, function, r.Node, r.Version, strings.Join(r.Ignored, ","), strings.TrimSpace(extras), m.Patience())
	if err != nil || len(r.AddOns) == 0 {
		return err
	}
	return m.Job(ctx, "edit_add_ons", append([]string{r.Version}, collection.Map(r.AddOns, func(e addOnEdit) string { return string(e) })...)...)
}

// RollBack implements distro.Distro. kubeadm takes back an upgrade of its own that fails,
// and an earlier etcd may not open the data of a later one.
func (Distro) RollBack(n distro.Node, change distro.Change) host.Action {
	const etcdVersion = etcdSection + ".imageTag"
	if change.Upgrade || n.Host.Role.IsController() && field[string](writtenConfiguration(n), etcdVersion) != field[string](clusterFragment(n), etcdVersion) {
		return nil
	}
	return rollBack{n.Name}
}

type rollBack struct{ Node string }

func (r rollBack) Run(ctx context.Context, m *host.Machine) error {
	return m.Job(ctx, "roll_back", r.Node, m.Patience())
}

// etcdChanged spares etcd a restart where it can. Writing its manifest again
// always causes one, since a joined member's names its first peers.
func etcdChanged(n distro.Node) bool {
	was, now := writtenConfiguration(n), clusterConfiguration(n)
	same := was != nil && reflect.DeepEqual(was["etcd"], now["etcd"]) && was["imageRepository"] == now["imageRepository"]
	// After an interruption, the file may be new already.
	return !same || n.Facts.Record != nil && n.Facts.Record.Pending != "" ||
		slices.ContainsFunc(unapplied(n), func(s setting) bool { return s.Component == etcdSection })
}

// writtenConfiguration is the ClusterConfiguration that a controller has, or nil.
func writtenConfiguration(n distro.Node) yamldoc.Map {
	if n.Facts.Unpackaged() {
		return originalsOf(n).cluster
	}
	return writtenDocument(n, "ClusterConfiguration")
}

func writtenDocument(n distro.Node, kind string) yamldoc.Map {
	docs, _ := yamldoc.ParseAll(n.Facts.Files[configFileOf(n)].Content) // unreadable is as good as missing
	if doc := collection.Find(docs, func(doc yamldoc.Map) bool { return doc["kind"] == kind }); doc != nil {
		return *doc
	}
	return nil
}
