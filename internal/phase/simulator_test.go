package phase_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/phase"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
)

// The simulator takes from a plan its steps and the content of files. Who is
// up, who votes and what may be wiped, it works out from the machines.

const day = 24 * time.Hour

func isUp(m *facts.Host) bool { return m.Engine.Joined && m.Engine.Services[0].Active }

func (w *world) votes() (up, voters int) {
	for _, member := range w.cluster.Members {
		if isUp(w.machines[member.Address]) {
			up++
		}
	}
	return up, len(w.cluster.Members)
}

func (w *world) quorate() bool { up, voters := w.votes(); return 2*up > voters }

func (w *world) isMember(address string) bool {
	return slices.ContainsFunc(w.cluster.Members, func(m facts.Member) bool { return m.Address == address })
}

// settle derives all health from which engines run.
func (w *world) settle() {
	quorate := w.quorate()
	for address, m := range w.machines {
		m.Engine.EtcdHealthy = quorate && isUp(m) && w.isMember(address)
		m.Engine.APIReady = m.Engine.EtcdHealthy
	}
	for i, member := range w.cluster.Members {
		w.cluster.Members[i].Healthy = w.machines[member.Address].Engine.EtcdHealthy
	}
	for i, n := range w.cluster.Nodes {
		w.cluster.Nodes[i].Ready = isUp(w.machines[n.InternalIP])
	}
}

// stop stops engines on machines that go on answering.
func (w *world) stop(keys ...string) {
	for _, key := range keys {
		if m := w.machine(key); m.Engine.Joined {
			m.Engine.Services[0].Active = false
		}
	}
	w.settle()
}

func (w *world) powerOff(keys ...string) { w.stop(keys...); w.silence(keys...) }

func (w *world) configure(m *facts.Host, v *phase.View, h *phase.Host, want distro.Desired) {
	m.Engine = facts.Engine{Distro: w.distro.Name()}
	m.Record = &record.Record{
		Format: record.Format, ClusterName: w.spec.Name, ClusterUID: w.cluster.UID, Created: w.memory.Exists(), Distro: w.distro.Name(),
		State: record.Installing, NodeName: h.NodeName, PrivateAddress: h.Address, Role: h.Role, Manifests: want.Manifests,
	}
	place(m, v, h, want)
}

func place(m *facts.Host, v *phase.View, h *phase.Host, want distro.Desired) {
	r := m.Record
	for _, f := range r.Files {
		delete(m.Files, f.Path)
	}
	r.Files = nil
	for _, f := range want.Files {
		m.Files[f.Path] = facts.File{Size: f.Size, Mode: f.Mode, SHA256: f.Source, Content: f.Content}
		r.Files = append(r.Files, record.File{Kind: f.Kind, Path: f.Path, Source: f.Source, SHA256: f.Source, Keys: f.Keys, Secret: f.Secret})
	}
	m.Engine.Version, r.EngineVersion, r.Declared, r.Fixed = v.Version, v.Version.String(), v.Declared(h), v.Distro.Fixed(v.NodeOf(h))
}

// boot starts an engine, with the files that kubeadm derives from ours.
func boot(m *facts.Host) {
	m.Engine.Services = []facts.Service{{Name: "engine", Enabled: true, Active: true}}
	m.Files["/var/lib/kubelet/config.yaml"] = m.Files["/etc/kubernetes/cargoship-patches/kubeletconfiguration+merge.yaml"]
	for _, pod := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd"} {
		m.Files["/etc/kubernetes/manifests/"+pod+".yaml"] = facts.File{Content: []byte("spec: {containers: [{command: [run]}]}")}
	}
}

func (w *world) enrol(m *facts.Host) {
	r, e := m.Record, &m.Engine
	r.State, r.ClusterUID, e.Joined, e.NodeName, e.CA = record.Joined, ourUID, true, r.NodeName, ourCA
	boot(m)
	if r.Role.IsController() {
		e.Controller, e.Datastore, e.APIReady, e.EtcdHealthy = true, facts.Etcd, true, true
		w.lastID++
		w.cluster.Members = append(w.cluster.Members, facts.Member{ID: w.lastID, Name: r.NodeName, Address: r.PrivateAddress, Healthy: true})
	}
	w.register(m)
}

// register is what a kubelet does as it starts.
func (w *world) register(m *facts.Host) {
	r := m.Record
	if !slices.ContainsFunc(w.cluster.Nodes, func(n facts.Node) bool { return n.Name == r.NodeName }) {
		w.cluster.Nodes = append(w.cluster.Nodes, facts.Node{
			Name: r.NodeName, InternalIP: r.PrivateAddress, Addresses: []string{r.PrivateAddress, r.NodeName},
			Ready: true, Labels: map[string]string{}, Annotations: map[string]string{},
		})
	}
	n := w.node(r.NodeName)
	if n.Version = m.Engine.Version; r.Role.IsController() {
		n.Labels[facts.ControlPlaneLabel] = ""
	}
}

func (w *world) deleteNode(name string) {
	w.cluster.Nodes = slices.DeleteFunc(w.cluster.Nodes, func(n facts.Node) bool { return n.Name == name })
}

func (w *world) evict(name string) {
	w.deleteNode(name)
	w.cluster.Members = slices.DeleteFunc(w.cluster.Members, func(m facts.Member) bool { return m.Name == name })
}

// stranded names a host in the plan's reach that would be cut off with a leaving one.
func (w *world) stranded(v *phase.View, leaving *cluster.Host) string {
	for _, h := range v.Hosts.Where(func(h *phase.Host) bool { return leaving.Leaving() && !h.Leaving() && h.Facts != nil && !h.IsNew() }) {
		if strings.Contains(string(w.machine(h.Key).Files[kubeletKubeconfig].Content), "/"+leaving.Target.Address+":") {
			return h.Key
		}
	}
	return ""
}

// run carries out the first steps of a plan, and reports one that does harm or cannot work.
func (w *world) run(p *phase.Plan, steps int) error {
	up, voters := w.votes()
	whole, disrupted := up == voters && voters >= 3, map[string]bool{}
	for _, m := range w.machines {
		whole = whole && (m.Record == nil || m.Record.State != record.Removing)
	}
	// With neither state nor etcd to list the voters, only the run's own check can know of one that was wiped.
	uncounted := !w.memory.Exists() && !w.quorate()
	for i, s := range p.Steps()[:steps] {
		up, voters = w.votes()
		address, had := w.host(s.Host).Target.Address, w.quorate()
		switch {
		case s.Restarts && disrupted[s.Host]:
			return fmt.Errorf("%s is restarted twice", s.Host)
		case s.Restarts && had && (whole || voters >= 3) && w.isMember(address) && isUp(w.machines[address]) && 2*(up-1) <= voters:
			if uncounted {
				return nil
			}
			return fmt.Errorf("restarting %s leaves %d of %d voters", s.Host, up-1, voters)
		case w.deaf[address] && s.Kind != step.Forget:
			return fmt.Errorf("%s %s: it does not answer", s.Kind, s.Host)
		case !had && slices.Contains([]step.Kind{step.Join, step.Forget, step.Remove, step.Snapshot, step.Label, step.Manifests}, s.Kind):
			return fmt.Errorf("%s %s: there is no quorum", s.Kind, s.Host)
		}
		disrupted[s.Host] = disrupted[s.Host] || s.Restarts
		if err := w.perform(p.View, s); err != nil {
			return fmt.Errorf("%s %s: %w", s.Kind, s.Host, err)
		}
		if w.settle(); had && !w.quorate() {
			return fmt.Errorf("%s %s loses quorum", s.Kind, s.Host)
		}
		// Engines that start together wait for each other, and fail without a quorum.
		together := s.Kind == step.Start && i+1 < steps && p.Steps()[i+1].Kind == step.Start
		if s.Kind.StartsEngine() && !together && !w.quorate() {
			w.remember(false)
			return nil
		}
	}
	w.remember(steps == len(p.Steps()))
	return nil
}

func (w *world) perform(v *phase.View, s step.Step) error {
	entry, m := w.host(s.Host), w.machine(s.Host)
	h := v.Hosts.Where(func(h *phase.Host) bool { return h.Key == s.Host }).First()
	switch s.Kind {
	case step.Configure:
		if m.Engine.Joined {
			return errors.New("it is already a node")
		}
		w.configure(m, v, h, h.Want)
	case step.Init:
		for _, other := range w.spec.Hosts {
			if other.State == cluster.Lost { // with no cluster to ask, the operator's word is all there is
				w.reimage(other.Key)
			}
		}
		for address, other := range w.machines {
			if other.Engine.Datastore != facts.NoDatastore || w.memory.Exists() {
				return fmt.Errorf("a cluster exists (%s)", address)
			}
		}
		w.cluster = facts.Cluster{UID: ourUID}
		w.enrol(m)
	case step.Join:
		if h.Supersedes() {
			w.evict(h.NodeName)
		}
		if w.isMember(entry.Target.Address) {
			return errors.New("etcd still has its earlier member")
		}
		w.enrol(m)
	case step.Start, step.Sync, step.Upgrade:
		w.restart(v, h, m, s)
	case step.Forget:
		if !entry.Leaving() || isUp(m) {
			return errors.New("it is not gone")
		}
		w.evict(h.NodeName)
		entry.Removed = true
	case step.Remove:
		if m.Record.NodeName != s.Host || m.Record.ClusterUID == "uid-theirs" || entry.State != cluster.Absent && m.Record.State != record.Removing {
			return errors.New("it is not marked for wiping")
		}
		if key := w.stranded(v, entry); key != "" {
			return fmt.Errorf("the kubelet of %s depends on it", key)
		}
		w.evict(s.Host)
		w.reimage(s.Host)
		entry.Removed = entry.Leaving()
	case step.Manifests:
		m.Record.Manifests = h.Want.Manifests
		for _, f := range h.Want.Files {
			if f.Kind == record.KindManifest {
				m.Files[f.Path] = facts.File{Mode: f.Mode, SHA256: f.Source}
			}
		}
	case step.Label:
		maps.Copy(w.node(s.Host).Labels, entry.Labels)
		w.node(s.Host).Annotations[facts.OwnedLabels] = strings.Join(slices.Sorted(maps.Keys(entry.Labels)), " ")
	case step.Uncordon:
		delete(w.node(s.Host).Annotations, drift.OurCordon)
	case step.Record:
		m.Record.Created, m.Record.ClusterName = true, w.spec.Name
	}
	return nil
}

func (w *world) restart(v *phase.View, h *phase.Host, m *facts.Host, s step.Step) {
	if h.Work.Install && (s.Restarts || s.Kind != step.Start) {
		place(m, v, h, h.Want)
	}
	switch {
	case s.Restarts:
		boot(m)
		w.register(m)
		m.Record.Pending = ""
		if h.Work.Tie.Setting != "" {
			delete(m.Files, kubeletKubeconfig)
		}
		delete(w.node(s.Host).Annotations, drift.OurCordon)
		if h.Work.Renew {
			m.Engine.Certificate = facts.Validity{Issued: today, Expires: today.Add(365 * day)}
		}
	case s.Kind == step.Start:
		m.Engine.Services[0].Active, m.Engine.Services[0].Enabled = true, true
		w.register(m)
	}
}

// remember stores what state holds after a run. A create that failed leaves none.
func (w *world) remember(finished bool) {
	if !finished && !w.memory.Exists() {
		return
	}
	prior := w.memory.Recall(w.spec.Hosts)
	w.memory = cluster.Memory{UID: w.cluster.UID, Distro: w.distro.Name(), CA: ourCA}
	for i := range w.spec.Hosts {
		h := &w.spec.Hosts[i]
		switch m := w.machine(h.Key); {
		case h.Removed:
		case m.Engine.Joined && h.Dialable() && !w.deaf[h.Target.Address]:
			h.Replaced = false
			w.memory.Hosts = append(w.memory.Hosts, cluster.Remembered{
				Key: h.Key, Place: h.Place(), NodeName: m.Engine.NodeName, PrivateAddress: h.Target.Address, Role: h.Role, Version: m.Engine.Version,
			})
		case prior[h.Key] != nil:
			w.memory.Hosts = append(w.memory.Hosts, *prior[h.Key])
		}
	}
}
