package plan_test

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/distro/kubeadm"
	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/step"
	"terraform-provider-cargoship/internal/survey"
)

const (
	ourUID = "uid-ours"
	ourCA  = "ca-ours"
)

var today = time.Date(2030, 6, 1, 0, 0, 0, 0, time.UTC)

// world is a configuration, the machines it points at, their cluster, and what
// state recalls. A key that begins with c is a controller's.
type world struct {
	t        testing.TB
	spec     cluster.Spec
	memory   cluster.Memory
	pkg      *bundle.Package
	machines map[string]*survey.Host // by address
	cluster  survey.Cluster
	final    bool
	distro   distro.Distro
	// deaf are the addresses of machines that do not answer, whether or not they run.
	deaf   map[string]bool
	lastID uint64
	// extras is how many files a package has beside the engine.
	extras int
	// carried are more of them, by target.
	carried []string
	// without is a part of the engine that packages lack.
	without string
	entries []bundle.Entry
}

// bare is a world of machines with nothing installed.
func bare(t testing.TB, keys ...string) *world { return bareOf(t, kubeadm.Distro{}, keys...) }

func bareOf(t testing.TB, d distro.Distro, keys ...string) *world {
	w := &world{t: t, spec: cluster.Spec{Name: "prod", LoadBalancer: "localhost"}, machines: map[string]*survey.Host{}}
	w.distro, w.deaf = d, map[string]bool{}
	w.usePackage("1.33.4")
	w.add(keys...)
	return w
}

// running is a world whose create has finished.
func running(t testing.TB, keys ...string) *world { return runningOf(t, kubeadm.Distro{}, keys...) }

func runningOf(t testing.TB, d distro.Distro, keys ...string) *world {
	w := bareOf(t, d, keys...)
	w.memory = cluster.Memory{UID: ourUID, Distro: d.Name(), CA: ourCA}
	w.join(keys...)
	for _, key := range keys {
		h := w.host(key)
		w.memory.Hosts = append(w.memory.Hosts, cluster.Remembered{
			Key: key, Place: h.Place(), NodeName: key, PrivateAddress: h.Target.Address, Role: h.Role, Version: w.machine(key).Engine.Version,
		})
	}
	return w
}

func (w *world) usePackage(version string) {
	def := bundle.Definition{Metadata: bundle.Metadata{Name: "test", Architecture: "amd64"}}
	if w.distro.Name() == "k3s" {
		version += "-k3s1"
	}
	def.Spec.Type, def.Spec.Version = w.distro.Name(), version
	def.Spec.Config.OS.Files = []bundle.FileSpec{
		{Target: "/usr/bin/kubelet", Executable: true, Selector: bundle.Selector{Package: bundle.MethodBinary}},
	}
	entries := []bundle.Entry{bundle.NewEntry("os/0/kubelet", []byte(version))}
	for _, part := range collection.Unique(slices.Concat(w.distro.Parts(cluster.Controller), w.distro.Parts(cluster.Worker))) {
		file := bundle.FileSpec{Target: "/usr/local/bin/" + part.Name, Executable: true, Selector: bundle.Selector{Package: bundle.MethodBinary}}
		if part.IsUnit() {
			file.Target, file.Executable = "/etc/systemd/system/"+part.Name, false
		}
		if part.Name != "kubelet" && part.Name != w.without {
			entries = append(entries, bundle.NewEntry(fmt.Sprintf("os/%d/%s", len(def.Spec.Config.OS.Files), part.Name), []byte(part.Name)))
			def.Spec.Config.OS.Files = append(def.Spec.Config.OS.Files, file)
		}
	}
	for i := range w.extras {
		def.Spec.Config.Files = append(def.Spec.Config.Files, bundle.FileSpec{Target: fmt.Sprintf("/opt/%d/extra", i)})
		entries = append(entries, bundle.NewEntry(fmt.Sprintf("files/%d/extra", i), []byte(version)))
	}
	entries = append(entries, w.carry(&def)...)
	w.entries = entries
	var err error
	if w.pkg, err = bundle.New(def, entries...); err != nil {
		w.t.Fatal(err)
	}
}

// add gives each key an entry and a bare machine, at 127.0.1.1 and up.
func (w *world) add(keys ...string) {
	for _, key := range keys {
		h := cluster.Host{Key: key, Role: cluster.Worker}
		if strings.HasPrefix(key, "c") {
			h.Role = cluster.Controller
		}
		h.Target.Address = fmt.Sprintf("127.0.%d.%d", 1+len(w.machines)/250, 1+len(w.machines)%250)
		w.spec.Hosts = append(w.spec.Hosts, h)
		w.reimage(key)
	}
}

// reimage puts a bare machine at a host's address, and tells the cluster nothing.
func (w *world) reimage(key string) {
	address := w.host(key).Target.Address
	w.machines[address] = &survey.Host{
		Hostname: key, OS: "debian", Arch: "amd64", Systemd: true, Files: map[string]survey.File{},
		Addresses: []survey.Address{{Interface: "eth0", IP: netip.MustParseAddr(address)}},
		Disks:     []survey.Disk{{Mount: "/", Free: 50 << 30}},
	}
}

// install leaves machines as the configure step does.
func (w *world) install(keys ...string) {
	v := plan.Identify(w.input())
	v.Version, _ = cluster.ParseVersion(w.pkg.EngineVersion)
	for _, key := range keys {
		m := w.machine(key)
		h := v.Hosts.Where(func(h *plan.Host) bool { return h.Key == key }).First()
		want, err := distro.Desire(v.Distro, v.NodeOf(h))
		if err != nil {
			w.t.Fatal(err)
		}
		w.begin(m, h.NodeName, h.Address, h.Role)
		m.Record.Manifests = want.Manifests
		place(m, v, h, want)
	}
}

// place gives a machine all its files, with no plan.
func place(m *survey.Host, v *plan.Fleet, h *plan.Host, want distro.Desired) {
	r := m.Record
	for _, f := range r.Files {
		delete(m.Files, f.Path)
	}
	r.Files = nil
	for _, f := range want.Files {
		put(m, f)
	}
	m.Engine.Version, r.EngineVersion, r.Declared, r.Fixed = v.Version, v.Version.String(), v.Spec.Declared(h.Host), v.Distro.Fixed(v.NodeOf(h))
}

// join makes machines healthy members, and tells state nothing.
func (w *world) join(keys ...string) {
	w.cluster.UID = ourUID
	for _, key := range keys {
		w.install(key)
		w.enrol(w.machine(key))
	}
}

// drop deletes a host's entry, and leaves its machine as it is.
func (w *world) drop(key string) {
	w.spec.Hosts = slices.DeleteFunc(w.spec.Hosts, func(h cluster.Host) bool { return h.Key == key })
}

// silence makes machines stop answering.
func (w *world) silence(keys ...string) {
	for _, key := range keys {
		w.deaf[w.host(key).Target.Address] = true
	}
}

// estrange makes a member one of another cluster.
func (w *world) estrange(key string) {
	m := w.machine(key)
	m.Record.ClusterName, m.Record.ClusterUID, m.Engine.CA = "staging", "uid-theirs", "ca-theirs"
}

func (w *world) host(key string) *cluster.Host {
	return &w.spec.Hosts[slices.IndexFunc(w.spec.Hosts, func(h cluster.Host) bool { return h.Key == key })]
}

func (w *world) machine(key string) *survey.Host { return w.machines[w.host(key).Target.Address] }

func (w *world) node(name string) *survey.Node {
	return &w.cluster.Nodes[slices.IndexFunc(w.cluster.Nodes, func(n survey.Node) bool { return n.Name == name })]
}

// input observes the world. The first controller that serves tells of the cluster.
func (w *world) input() plan.Input {
	spec := w.spec
	spec.Hosts = slices.Clone(spec.Hosts)
	cluster.SortHosts(spec.Hosts)
	seen, asked := survey.Snapshot{}, false
	for _, h := range spec.Hosts {
		if !h.Dialable() {
			continue
		}
		o := survey.Observation{Host: w.machines[h.Target.Address]}
		if o.Host == nil || w.deaf[h.Target.Address] {
			o = survey.Observation{Err: errors.New("connection refused")}
		} else if o.Host.Engine.APIReady && !asked {
			c := w.cluster
			c.Nodes, c.Members = slices.Clone(c.Nodes), slices.Clone(c.Members)
			c.Data = cmp.Or(c.Data, &survey.Data{})
			o.Cluster, asked = &c, true
		}
		seen[survey.KeyOf(h.Target)] = o
	}
	return plan.Input{Spec: &spec, Memory: w.memory, Seen: seen, Package: w.pkg, Distro: w.distro, Final: w.final, Now: today}
}

func attempt(in plan.Input) (plan.Plan, error) {
	p := plan.Apply(in)
	return p, p.Problems.Err()
}

// within is the plan that an apply makes for itself after a review of these steps.
func (w *world) within(manifestMode bool, reviewed ...step.Step) (plan.Plan, error) {
	in := w.input()
	in.Review = &plan.Review{ManifestMode: manifestMode}
	for _, s := range reviewed {
		in.Review.Steps = append(in.Review.Steps, step.Review(s))
	}
	return attempt(in)
}

// plan is the plan of an apply that must not be refused.
func (w *world) plan() plan.Plan {
	w.t.Helper()
	p, err := attempt(w.input())
	if err != nil {
		w.t.Fatalf("refused: %v", err)
	}
	return p
}

// listed writes a plan as "stage c1 w1; join w1".
func listed(p plan.Plan) string {
	var batches []string
	for _, b := range p.Batches {
		text := string(b.Steps[0].Kind())
		for _, s := range b.Steps {
			text += " " + s.On().Host
		}
		batches = append(batches, text)
	}
	return strings.Join(batches, "; ")
}

// says checks that err holds text, or is nil when text is empty.
func says(t testing.TB, what string, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || (err != nil && !strings.Contains(err.Error(), text)) {
		t.Errorf("%s: %v\nwant: %q", what, err, text)
	}
}

func warnings(p plan.Plan) error {
	if found := p.Problems.Warnings(); len(found) > 0 {
		return found
	}
	return nil
}

// scenario is a change to a world, and the plan that must follow. An empty
// field means none; steps are not compared after a refusal.
type scenario struct {
	name                    string
	change                  func(*world)
	steps, refusal, warning string
}

func play(t *testing.T, start func(testing.TB) *world, planner func(plan.Input) plan.Plan, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			w := start(t)
			if s.change != nil {
				s.change(w)
			}
			p := planner(w.input())
			err := p.Problems.Err()
			says(t, "refusal", err, s.refusal)
			says(t, "warning", warnings(p), s.warning)
			if got := listed(p); err == nil && got != s.steps {
				t.Errorf("steps: %s\n want: %s", got, s.steps)
			}
		})
	}
}

func threeBare(t testing.TB) *world    { return bare(t, "c1", "c2", "w1") }
func threeRunning(t testing.TB) *world { return running(t, "c1", "c2", "w1") }
