package importer

import (
	"cmp"
	"net"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

// describe fills in what the hosts and their Nodes say, over what was stated.
func (s *search) describe() {
	about := s.about(s.entry.Facts)
	for i := range s.Hosts {
		if h := &s.Hosts[i]; h.Node != nil {
			s.describeHost(h, about)
		}
	}
	listed := s.Stated.Name
	s.Stated.Name = cmp.Or(listed, about.Name)
	if r := s.entry.Facts.Record; r != nil {
		if listed != "" && listed != r.ClusterName {
			s.Warnings.Add(problem.InventoryOutOfDate.New("It names the cluster %q, and the hosts name it %q.", listed, r.ClusterName))
		}
		s.Stated.Name = r.ClusterName
		if r.Restore.Stage != "" { // a configuration without it would have the hosts forget it
			s.Memory.Restore = &r.Restore.Restore
		}
		if r.Declared != "" {
			s.Warnings.Add(problem.ManagedBefore.New("An import cannot recover package, engine_config, values, registries, manifests or environment."))
		}
	}
	if cluster.CheckName(s.Stated.Name) != nil {
		s.Stated.Name = "imported"
	}
	s.findLoadBalancer()
	if s.VirtualIP = prepare.HeldAddress(s.entry.Facts); s.Stated.LoadBalancer == s.VirtualIP.String() {
		s.Stated.LoadBalancer = "" // the default
	}
	s.recoverFirewalls()
}

// checkSettings refuses a cluster with a node that the provider could not manage.
func (s *search) checkSettings() error {
	var found problem.List
	for _, o := range s.Seen {
		ours := o.Host != nil && (s.Memory.CA == "" || survey.SameCA(o.Host.Engine.CA, s.Memory.CA))
		if ours && len(s.about(o.Host).Unsupported) > 0 {
			found.Add(problem.CannotImport.New("%s runs with %s.", o.Host.Hostname, strings.Join(s.about(o.Host).Unsupported, " and ")))
		}
	}
	slices.SortFunc(found, func(a, b problem.Problem) int { return strings.Compare(a.Detail, b.Detail) })
	return found.Err()
}

// about is what a node's own files tell of its cluster.
func (s *search) about(h *survey.Host) distro.Description {
	if d := s.Distro(h.Engine.Distro); d != nil {
		return d.Describe(h)
	}
	return distro.Description{}
}

func (s *search) describeHost(h *Host, about distro.Description) {
	stated := h.Role
	switch {
	case h.Facts != nil && h.Facts.Record != nil:
		h.Role = h.Facts.Record.Role
		s.ModifyHosts = s.ModifyHosts || h.Facts.Record.Preparation(prepare.HostsFile().Name()) != nil
		files := collection.Map(h.Facts.Record.Manifests, func(m record.Manifest) string { return m.File })
		s.Memory.Imported.Manifests = collection.Unique(append(s.Memory.Imported.Manifests, files...))
	case h.Facts != nil && !h.Facts.Engine.Controller, h.Facts == nil && h.Node.Role() == cluster.Worker:
		h.Role = cluster.Worker
	case about.ControllerTaint == "" && stated.IsController():
	case about.ControllerTaint == "" || slices.ContainsFunc(h.Node.Taints, func(t cluster.Taint) bool { return t.Key == about.ControllerTaint }):
		h.Role = cluster.Controller
	default:
		h.Role = cluster.ControllerWorker
	}
	if stated == "" || !s.listed {
		h.Labels, h.Taints = declaredOn(h)
	} else if stated.Base() != h.Role.Base() {
		s.Warnings.Add(problem.InventoryOutOfDate.On(h.Key, "it is listed as a %s, and runs as a %s.", stated, h.Role))
	}
	if h.PrivateAddress != "" && h.Node.InternalIP != "" && h.PrivateAddress != h.Node.InternalIP {
		s.Warnings.Add(problem.InventoryOutOfDate.On(h.Key, "its private address is listed as %s, and its Node has %s.", h.PrivateAddress, h.Node.InternalIP))
		h.PrivateAddress = h.Node.InternalIP
	}
	// So that it keeps its name if it ever joins afresh.
	if h.Hostname != "" || h.Facts != nil && !strings.EqualFold(h.Facts.Hostname, h.Node.Name) {
		h.Hostname = h.Node.Name
	}
}

// declaredOn picks the labels and taints that people have set on a Node. On one
// that we installed, those are the ones marked as ours.
func declaredOn(h *Host) (labels map[string]string, taints []cluster.Taint) {
	if h.Facts == nil || h.Facts.Adopted() {
		return h.Node.Marks(survey.Ours, survey.Theirs)
	}
	return h.Node.Marks(survey.Ours)
}

// findLoadBalancer takes the name that nodes have for the control plane. A
// worker's is the surer, since a controller may only have a list of names.
func (s *search) findLoadBalancer() {
	var controllers []Host
	var fromWorkers, fromControllers []string
	for _, h := range s.Hosts {
		names := &fromWorkers
		if h.Role.IsController() {
			controllers, names = append(controllers, h), &fromControllers
		}
		if h.Facts != nil {
			*names = append(*names, s.about(h.Facts).Endpoint)
		}
	}
	for _, endpoint := range slices.Concat(fromWorkers, fromControllers) {
		name, port, err := net.SplitHostPort(endpoint)
		if err != nil {
			name, port = endpoint, cluster.APIPort
		}
		// Some set-ups run a proxy to the controllers on each node.
		if s.Stated.LoadBalancer != "" || cluster.CheckServerName(name) != nil || cluster.IsLoopback(name) {
			continue
		}
		if s.Stated.LoadBalancer = name; port != cluster.APIPort {
			s.Warnings.Add(problem.EndpointOnOtherPort.New("Nodes reach the control plane at %s. load_balancer takes no port, so endpoint names port %s.",
				endpoint, cluster.APIPort))
		}
	}
	switch {
	case len(controllers) == 1 && s.Stated.LoadBalancer == s.probeOf("", controllers[0].Host).Reached() && !s.listed:
		s.Stated.LoadBalancer = "" // the default
	case len(controllers) > 1 && s.Stated.LoadBalancer == "":
		s.Stated.LoadBalancer = s.probeOf("", s.entry.Host).Reached()
		s.Warnings.Add(problem.NoLoadBalancerFound.New("load_balancer is set to the controller %s.", s.Stated.LoadBalancer))
	}
}
