package plan_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

// The simulator takes from a plan its steps and the content of files. Who is
// up, who votes and what may be wiped, it works out from the machines.

const day = 24 * time.Hour

func isUp(m *survey.Host) bool { return m.Engine.Joined && m.Engine.Services[0].Active }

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
	return slices.ContainsFunc(w.cluster.Members, func(m survey.Member) bool { return m.Address == address })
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

func (w *world) begin(m *survey.Host, name, address string, role cluster.Role) {
	m.Engine = survey.Engine{Distro: w.distro.Name()}
	m.Record = &record.Record{
		Format: record.Format, ClusterName: w.spec.Name, ClusterUID: w.cluster.UID, Created: w.memory.Exists(), Distro: w.distro.Name(),
		State: record.Installing, NodeName: name, PrivateAddress: address, Role: role,
	}
}

func erase(m *survey.Host, path string) {
	delete(m.Files, path)
	m.Record.Files = slices.DeleteFunc(m.Record.Files, func(f record.File) bool { return f.Path == path })
}

func put(m *survey.Host, f distro.File) {
	erase(m, f.Path)
	m.Files[f.Path] = survey.File{Size: f.Size, Mode: f.Mode, SHA256: f.Source, Content: f.Content}
	m.Record.Files = append(m.Record.Files, record.File{Kind: f.Kind, Path: f.Path, Source: f.Source, SHA256: f.Source, Keys: f.Keys, Secret: f.Secret})
}

// write places and removes the files that a step names, and no others.
func write(m *survey.Host, contents []distro.File, files []host.File, stale []string) {
	for _, f := range files {
		put(m, contents[slices.IndexFunc(contents, func(c distro.File) bool { return c.Path == f.Path })])
	}
	for _, path := range stale {
		erase(m, path)
	}
}

func install(m *survey.Host, contents []distro.File, in *step.Install) {
	if r := m.Record; in != nil {
		write(m, contents, in.Files, in.Stale)
		m.Engine.Version, r.EngineVersion, r.Declared, r.Fixed = in.Version, in.Version.String(), in.Declared, in.Fixed
	}
}

// boot starts an engine, with the files that kubeadm derives from ours.
func boot(m *survey.Host) {
	m.Engine.Services = []survey.Service{{Name: "engine", Enabled: true, Active: true}}
	m.Files["/var/lib/kubelet/config.yaml"] = m.Files["/etc/kubernetes/cargoship-patches/kubeletconfiguration+merge.yaml"]
	for _, pod := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd"} {
		m.Files["/etc/kubernetes/manifests/"+pod+".yaml"] = survey.File{Content: []byte("spec: {containers: [{command: [run]}]}")}
	}
}

func (w *world) enrol(m *survey.Host) {
	r, e := m.Record, &m.Engine
	r.State, r.ClusterUID, e.Joined, e.NodeName, e.CA = record.Joined, ourUID, true, r.NodeName, ourCA
	boot(m)
	if r.Role.IsController() {
		e.Controller, e.Datastore, e.APIReady, e.EtcdHealthy = true, survey.Etcd, true, true
		w.lastID++
		w.cluster.Members = append(w.cluster.Members, survey.Member{ID: w.lastID, Name: r.NodeName, Address: r.PrivateAddress, Healthy: true})
	}
	w.register(m)
}

// register is what a kubelet does as it starts.
func (w *world) register(m *survey.Host) {
	r := m.Record
	if !slices.ContainsFunc(w.cluster.Nodes, func(n survey.Node) bool { return n.Name == r.NodeName }) {
		w.cluster.Nodes = append(w.cluster.Nodes, survey.Node{
			Name: r.NodeName, InternalIP: r.PrivateAddress, Addresses: []string{r.PrivateAddress, r.NodeName},
			Ready: true, Labels: map[string]string{}, Annotations: map[string]string{},
		})
	}
	n := w.node(r.NodeName)
	if n.Version = m.Engine.Version; r.Role.IsController() {
		n.Labels[survey.ControlPlaneLabel] = ""
	}
}

func (w *world) deleteNode(name string) {
	w.cluster.Nodes = slices.DeleteFunc(w.cluster.Nodes, func(n survey.Node) bool { return n.Name == name })
}

func (w *world) evict(name string) {
	w.deleteNode(name)
	w.cluster.Members = slices.DeleteFunc(w.cluster.Members, func(m survey.Member) bool { return m.Name == name })
}

// stranded names a host in the plan's reach that would be cut off with a leaving one.
func (w *world) stranded(v *plan.Fleet, leaving *cluster.Host) string {
	for _, h := range v.Hosts.Where(func(h *plan.Host) bool { return leaving.Leaving() && !h.Leaving() && h.Facts != nil && !h.IsNew() }) {
		if strings.Contains(string(w.machine(h.Key).Files[kubeletKubeconfig].Content), "/"+leaving.Target.Address+":") {
			return h.Key
		}
	}
	return ""
}

// run carries out the first steps of a plan, and reports one that does harm or cannot work.
func (w *world) run(p plan.Plan, steps int) error {
	up, voters := w.votes()
	whole, disrupted := up == voters && voters >= 3, map[string]bool{}
	for _, m := range w.machines {
		whole = whole && (m.Record == nil || m.Record.State != record.Removing)
	}
	// With neither state nor etcd to list the voters, only the run's own check can know of one that was wiped.
	uncounted := !w.memory.Exists() && !w.quorate()
	for i, s := range p.Steps()[:steps] {
		up, voters = w.votes()
		key, kind, has := s.On().Host, s.Kind(), s.Effects().Has
		address, had, restarts := w.host(key).Target.Address, w.quorate(), has(step.EffectRestart)
		switch {
		case restarts && disrupted[key]:
			return fmt.Errorf("%s is restarted twice", key)
		case restarts && had && (whole || voters >= 3) && w.isMember(address) && isUp(w.machines[address]) && 2*(up-1) <= voters:
			if uncounted {
				return nil
			}
			return fmt.Errorf("restarting %s leaves %d of %d voters", key, up-1, voters)
		case w.deaf[address] && kind != "forget":
			return fmt.Errorf("%s %s: it does not answer", kind, key)
		case !had && slices.Contains([]step.Kind{"join", "forget", "remove", "snapshot", "label", "manifests"}, kind):
			return fmt.Errorf("%s %s: there is no quorum", kind, key)
		}
		disrupted[key] = disrupted[key] || restarts
		if err := w.perform(s, p.Fleet.Hosts.Where(func(h *plan.Host) bool { return h.Key == key }).First().Want.Files); err != nil {
			return fmt.Errorf("%s %s: %w", kind, key, err)
		}
		if stranded := w.stranded(p.Fleet, w.host(key)); kind == "remove" && stranded != "" {
			return fmt.Errorf("the kubelet of %s depends on %s", stranded, key)
		}
		if w.settle(); had && !w.quorate() {
			return fmt.Errorf("%s %s loses quorum", kind, key)
		}
		// Engines that start together wait for each other, and fail without a quorum.
		together := kind == "start" && i+1 < steps && p.Steps()[i+1].Kind() == kind
		if slices.Contains([]step.Kind{"initialise", "join", "start", "sync", "upgrade"}, kind) && !together && !w.quorate() {
			w.remember(false)
			return nil
		}
	}
	w.remember(steps == len(p.Steps()))
	return nil
}

func (w *world) perform(s step.Step, contents []distro.File) error {
	entry, m := w.host(s.On().Host), w.machine(s.On().Host)
	switch s := s.(type) {
	case step.Configure:
		if m.Engine.Joined {
			return errors.New("it is already a node")
		}
		if m.Record == nil {
			w.begin(m, s.Node, s.Record.PrivateAddress, s.Record.Role)
		}
		install(m, contents, s.Install)
	case step.Initialise:
		return w.initialise(m)
	case step.Join:
		w.vacate(s.Earlier)
		if w.isMember(entry.Target.Address) {
			return errors.New("etcd still has its earlier member")
		}
		m.Record.Manifests = s.Manifests
		w.enrol(m)
	case step.Start:
		m.Engine.Services[0].Active, m.Engine.Services[0].Enabled = true, true
		w.register(m)
	case step.Sync:
		install(m, contents, s.Install)
	case step.Restart:
		install(m, contents, s.Install)
		w.restart(m, s)
	case step.Forget:
		if !entry.Leaving() || isUp(m) {
			return errors.New("it is not gone")
		}
		w.vacate(s.Membership)
		entry.Removed = true
	case step.Remove:
		if m.Record.NodeName != s.Host || m.Record.ClusterUID == "uid-theirs" || entry.State != cluster.Absent && m.Record.State != record.Removing {
			return errors.New("it is not marked for wiping")
		}
		w.vacate(s.Membership)
		w.reimage(s.Host)
		entry.Removed = entry.Leaving()
	case step.Manifests:
		write(m, contents, s.Files, s.Stale)
		m.Record.Manifests = s.Wanted
	case step.Label:
		maps.Copy(w.node(s.Node).Labels, s.Labels)
		w.node(s.Node).Annotations[survey.OwnedLabels] = strings.Join(slices.Sorted(maps.Keys(s.Labels)), " ")
	case step.Uncordon:
		delete(w.node(s.Node).Annotations, survey.OurCordon)
	case step.Record:
		m.Record.Created, m.Record.ClusterName = true, w.spec.Name
	}
	return nil
}

// vacate takes out the Node and the member that a step names, and no others.
func (w *world) vacate(m step.Membership) {
	if m.HasNode {
		w.deleteNode(m.Name)
	}
	w.cluster.Members = slices.DeleteFunc(w.cluster.Members, func(member survey.Member) bool { return member.ID == m.Member })
}

func (w *world) initialise(m *survey.Host) error {
	for _, other := range w.spec.Hosts {
		if other.State == cluster.Lost { // with no cluster to ask, the operator's word is all there is
			w.reimage(other.Key)
		}
	}
	for address, other := range w.machines {
		if other.Engine.Datastore != survey.NoDatastore || w.memory.Exists() {
			return fmt.Errorf("a cluster exists (%s)", address)
		}
	}
	w.cluster = survey.Cluster{UID: ourUID}
	w.enrol(m)
	return nil
}

func (w *world) restart(m *survey.Host, s step.Restart) {
	boot(m)
	w.register(m)
	m.Record.Pending = ""
	if len(s.Restores) > 0 || s.Repoints != "" || s.Install != nil {
		delete(m.Files, kubeletKubeconfig)
	}
	delete(w.node(s.Node).Annotations, survey.OurCordon)
	if s.Renews {
		m.Engine.Certificate = survey.Validity{Issued: today, Expires: today.Add(365 * day)}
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
