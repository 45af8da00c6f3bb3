package plan_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/survey"
)

// command is a shell function that the runner has called on a machine.
type command struct {
	key, name string
	args      []string
	input     string
	// mark heads the sections of a probe's answer.
	mark string
}

var probeCall = regexp.MustCompile(`mark=(\w+)\n\{ (?:find_engine && )?(\w+); section end`)

func parseCommand(key string, cmd remote.Command) (c command, err error) {
	c.key = key
	if probe := probeCall.FindStringSubmatch(cmd.Script[max(0, len(cmd.Script)-150):]); probe != nil {
		c.mark, c.name = probe[1], probe[2]
		return c, nil
	}
	words, err := shellquote.Split(cmd.Script[strings.LastIndex(cmd.Script, "\nset -e\n")+len("\nset -e\n"):])
	if err != nil {
		return c, err
	}
	if words[0] == "printf" {
		c.input, words = words[2], words[4:]
	}
	if words[0] == "job" || words[0] == "attended" {
		words = words[1:]
	}
	if c.name, c.args = words[0], words[1:]; c.name == "kube" {
		c.args = slices.DeleteFunc(c.args, func(arg string) bool { return strings.HasPrefix(arg, "--") })
		c.name, c.args = "kube "+c.args[0], c.args[1:]
	}
	if cmd.Stdin != nil {
		input, err := io.ReadAll(cmd.Stdin)
		c.input = string(input)
		return c, err
	}
	return c, nil
}

// disk is what a simulated k3s host has beside the facts that a probe reports.
type disk struct {
	// staged are by staging name, and previous are the files that a restart can go back to.
	staged   map[string]string
	previous map[string]survey.File
	record   string
	// chores counts the runs of each maintenance's command.
	chores map[string]int
	boots  int
	// member is the ID that its etcd has, and aside is set when its data is.
	member uint64
	aside  bool
}

func (h *history) diskOf(m *survey.Host) *disk {
	if h.disks[m] == nil {
		h.disks[m] = &disk{staged: map[string]string{}, chores: map[string]int{}}
	}
	return h.disks[m]
}

func fails(why string) error { return &remote.ExitError{Status: 1, Stderr: why} }

// obey does what a host does with a command.
func (h *history) obey(c command) (string, error) {
	m := h.machine(c.key)
	switch {
	case c.mark != "":
		return strings.ReplaceAll("\n"+h.probe(m, c.name)+"\n#end\n", "\n#", "\n"+c.mark+" "), nil
	case strings.HasPrefix(c.name, "kube "), slices.Contains(strings.Fields("list_nodes delete_node clear_node remove_member apply_manifest snapshot"), c.name):
		if !m.Engine.APIReady {
			return "", fails("The connection to the server was refused")
		}
		return h.serve(c)
	}
	if out, known := h.onFiles(m, c); known {
		return out, nil
	}
	return h.onEngine(m, c)
}

func (h *history) probe(m *survey.Host, name string) string {
	var members, peers []string
	for _, member := range h.cluster.Members {
		url := "https://" + member.Address + ":2380"
		if members = append(members, fmt.Sprintf(`{"ID":%d,"name":%q,"peerURLs":[%q]}`, member.ID, member.Name, url)); member.Healthy {
			peers = append(peers, url)
		}
	}
	text := ""
	if isUp(m) && h.isMember(m.Addresses[0].IP.String()) {
		text = "#members\n{\"members\":[" + strings.Join(members, ",") + "]}\n#peers\n" + strings.Join(peers, " ")
	}
	switch {
	case name == "probe_host":
		text = fmt.Sprintf("#machine\nhostname=x\narch=x\ntime=1\n#engine\ndatastore=%s\n#etcd\n\"health\":\"%t\"", m.Engine.Datastore, m.Engine.EtcdHealthy)
		if m.Record != nil {
			saved, _ := m.Record.Marshal()
			text += "\n#record\n" + string(saved)
		}
		if m.Engine.APIReady {
			text += "\n#api\nok"
		}
	case name == "probe_cluster" && m.Engine.APIReady:
		text += fmt.Sprintf("\n#namespace\n{\"metadata\":{\"uid\":%q}}\n#nodes\n%s", h.cluster.UID, h.listNodes())
	}
	return text
}

func (h *history) listNodes() string {
	return `{"items":[` + strings.Join(collection.Map(h.cluster.Nodes, func(n survey.Node) string {
		labels, _ := json.Marshal(n.Labels)
		annotations, _ := json.Marshal(n.Annotations)
		return fmt.Sprintf(`{"metadata":{"name":%q,"labels":%s,"annotations":%s},"spec":{"unschedulable":%t},`+
			`"status":{"nodeInfo":{"kubeletVersion":%q},"conditions":[{"type":"Ready","status":%q}]}}`,
			n.Name, labels, annotations, n.Cordoned, n.Version, map[bool]string{true: "True"}[n.Ready])
	}), ",") + "]}"
}

// serve answers for the API and etcd.
func (h *history) serve(c command) (string, error) {
	switch c.name {
	case "list_nodes":
		return h.listNodes(), nil
	case "delete_node", "clear_node":
		h.deleteNode(c.args[0])
	case "remove_member":
		h.cluster.Members = slices.DeleteFunc(h.cluster.Members, func(m survey.Member) bool { return fmt.Sprint(m.ID) == c.args[0] })
	case "kube annotate":
		_, h.cluster.RestoredFrom, _ = strings.Cut(c.args[2], "=")
	case "kube get":
		renews := func(n survey.Node) bool { return n.Ready && strings.HasSuffix(c.args[0], "/leases/"+n.Name) }
		if slices.ContainsFunc(h.cluster.Nodes, renews) {
			return fmt.Sprintf(`{"spec":{"renewTime":%q}}`, time.Now().Format(time.RFC3339)), nil
		}
		return "{}", nil
	case "kube patch":
		var patch host.NodePatch
		err, n := json.Unmarshal([]byte(c.input), &patch), h.node(c.args[1])
		for i, edits := range []map[string]*string{patch.Metadata.Labels, patch.Metadata.Annotations} {
			for key, value := range edits {
				if marks := []map[string]string{n.Labels, n.Annotations}[i]; value != nil {
					marks[key] = *value
				} else {
					delete(marks, key)
				}
			}
		}
		n.Cordoned = *cmp.Or(patch.Spec.Unschedulable, &n.Cordoned)
		return "", err
	}
	return "", nil
}

func (h *history) onFiles(m *survey.Host, c command) (out string, known bool) {
	switch d := h.diskOf(m); c.name {
	case "write_record":
		m.Record, _ = record.Parse([]byte(c.input))
	case "unstaged", "lacking":
		for file := range slices.Chunk(c.args, 3) {
			if _, staged := d.staged[file[0]]; !staged && m.Files[file[1]].SHA256 != file[2] {
				out += file[0] + " 0\n"
			}
		}
	case "receive":
		d.staged[c.args[0]] = c.input
	case "place":
		for file := range slices.Chunk(c.args, 3) {
			placed := m.Files[file[1]]
			if text, staged := d.staged[file[0]]; staged {
				placed = survey.File{Size: int64(len(text)), SHA256: digest.Sum(text), Content: []byte(text)}
			} else if placed.SHA256 == "" {
				h.harm("%s is placed, and was never sent", file[1])
			}
			mode, _ := strconv.ParseUint(file[2], 8, 32)
			placed.Mode, out = fs.FileMode(mode), out+placed.SHA256+" stamp\n"
			m.Files[file[1]] = placed
			delete(d.staged, file[0])
		}
	case "remove_files":
		maps.DeleteFunc(m.Files, func(path string, _ survey.File) bool { return slices.Contains(c.args, path) })
	case "keep_previous":
		if c.args[0] == "false" || d.previous == nil {
			d.previous, d.record = map[string]survey.File{}, c.input
		}
		for _, path := range c.args[1:] {
			if _, kept := d.previous[path]; !kept {
				d.previous[path] = m.Files[path]
			}
		}
	case "drop_previous":
		d.previous = nil
	case "restore_previous":
		maps.Copy(m.Files, d.previous)
		if maps.DeleteFunc(m.Files, func(_ string, f survey.File) bool { return f.SHA256 == "" }); len(d.previous) > 0 {
			out = strings.Join(slices.Sorted(maps.Keys(d.previous)), "\n") + "\n\n" + d.record
		}
	case "sweep":
		h.reimage(c.key)
	default:
		return "", false
	}
	// The fixture's program is its own version.
	m.Engine.Version, _ = cluster.ParseVersion(string(m.Files["/usr/bin/kubelet"].Content))
	return out, true
}

func (h *history) onEngine(m *survey.Host, c command) (string, error) {
	d, e := h.diskOf(m), &m.Engine
	switch c.name {
	case "initialise":
		if !e.Joined {
			h.cluster = survey.Cluster{UID: fmt.Sprint(ourUID, h.lastID)}
		}
		return "", h.admit(m)
	case "join", "revive":
		if c.name == "revive" && c.args[1] == "" {
			return "", h.start(m)
		} else if (!e.Joined || m.Record.Role.IsController() && d.member == 0) && !h.quorate() {
			return "", fails("no server answers")
		}
		return "", h.admit(m)
	case "restart":
		return "", h.start(m)
	case "start_services":
		_ = h.start(m) // it does not wait
	case "pause_engine":
		h.stop(c.key)
	case "stop_engine", "halt_engine":
		if h.stop(c.key); e.Joined {
			e.Services[0].Enabled = false
		}
	case "wipe_sparing":
		*e, d.member = survey.Engine{Distro: e.Distro, Version: e.Version}, 0
	case "set_aside":
		d.aside, e.Datastore, d.member = d.aside || e.Datastore != survey.NoDatastore, survey.NoDatastore, 0
	case "load":
		if !d.aside {
			return "", fails("it has no etcd database")
		}
		h.cluster.Members = nil
		h.enlist(m)
	case "started_at":
		if !isUp(m) {
			return "", fails("k3s is not active")
		}
		return fmt.Sprint(time.Now().Unix() - 1), nil
	case "join_tokens":
		return "server\nagent", nil
	case "command_state":
		return map[bool]string{true: "0"}[d.chores[c.args[0]] > 0], nil
	case "start_command":
		if d.chores[c.args[0]]++; d.chores[c.args[0]] > 1 {
			h.harm("%s has run one maintenance's command twice", c.key)
		}
	case "boot_id":
		return fmt.Sprint("boot-", d.boots), nil
	case "reboot_soon":
		h.stop(c.key)
		h.weigh(c)
		h.powerOn(m)
	}
	return "", nil
}

// admit makes a machine a node, unless it is one, and starts it.
func (h *history) admit(m *survey.Host) error {
	r, e := m.Record, &m.Engine
	if r.Role.IsController() && h.diskOf(m).member == 0 {
		if h.isMember(r.PrivateAddress) {
			return fails("etcd has a member at this address")
		}
		h.enlist(m)
	}
	if !e.Joined {
		e.Distro, e.Joined, e.NodeName, e.CA, e.Services = "k3s", true, r.NodeName, ourCA, []survey.Service{{Name: "engine"}}
	}
	return h.start(m)
}

func (h *history) enlist(m *survey.Host) {
	h.lastID, m.Engine.Applied = h.lastID+1, 1
	m.Engine.Controller, m.Engine.Datastore, h.diskOf(m).member = true, survey.Etcd, h.lastID
	h.cluster.Members = append(h.cluster.Members, survey.Member{ID: h.lastID, Name: m.Record.NodeName, Address: m.Record.PrivateAddress})
}

// start fails on a controller whose member has been removed.
func (h *history) start(m *survey.Host) error {
	if !m.Engine.Joined {
		return fails("it has no engine")
	}
	own := func(member survey.Member) bool { return member.ID == h.diskOf(m).member }
	s := &m.Engine.Services[0]
	if s.Enabled, s.Active = true, !m.Engine.Controller || slices.ContainsFunc(h.cluster.Members, own); !s.Active {
		return fails("its etcd member has been removed")
	}
	h.registering[m] = true
	return nil
}

func (h *history) powerOn(m *survey.Host) {
	delete(h.deaf, m.Addresses[0].IP.String())
	if h.diskOf(m).boots++; m.Engine.Joined && m.Engine.Services[0].Enabled {
		_ = h.start(m) // a plan finds it stopped
	}
}

// settle also has the engines that were started register, once there is an API.
func (h *history) settle() {
	for _, member := range h.cluster.Members {
		if m := h.machines[member.Address]; h.diskOf(m).member != member.ID && m.Engine.Joined && m.Engine.Datastore == survey.Etcd {
			m.Engine.Services[0].Active = false
		}
	}
	for _, m := range slices.SortedFunc(maps.Keys(h.registering), func(a, b *survey.Host) int { return strings.Compare(a.Hostname, b.Hostname) }) {
		if h.quorate() && isUp(m) && h.machines[m.Addresses[0].IP.String()] == m {
			h.register(m)
			delete(h.registering, m)
		}
	}
	h.world.settle()
}
