package rancher

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/systemd"
	"terraform-provider-cargoship/internal/yamldoc"
)

// settings are the engine's flags by name, whichever way each was given.
type settings map[string][]string

const repeatableKeys = `*-arg *-extra-mount *-extra-env node-label node-taint tls-san disable airgap-extra-registry`

func repeatable(key string) bool { return listed(strings.Fields(repeatableKeys), key) }

// add takes one more source's values for a key.
func (s settings) add(key string, items []string) {
	switch {
	case listed(strings.Fields("disable tls-san node-label node-taint"), key):
		for _, item := range items {
			s[key] = append(s[key], strings.Split(item, ",")...)
		}
	case repeatable(key), listed(strings.Fields("cni *-cidr cluster-dns node-ip node-external-ip"), key):
		s[key] = append(s[key], items...)
	default:
		s[key] = items
	}
}

// read lays a configuration file over s. One that does not parse adds nothing,
// and the engine would not start with it either.
func (s settings) read(text []byte) {
	doc, _ := yamldoc.Parse(text)
	spellMode(doc)
	for _, written := range slices.Sorted(maps.Keys(doc)) {
		key, appends := strings.CutSuffix(written, "+")
		if !appends {
			delete(s, key)
		}
		s.add(key, values(doc[written]))
	}
}

func (s settings) text(key string) string { return strings.Join(s[key], ",") }

// document is the given keys of s as a configuration file has them.
func (s settings) document(keys ...string) yamldoc.Map {
	doc := yamldoc.Map{}
	for _, key := range keys {
		switch items := s[key]; {
		case len(items) == 0:
		case repeatable(key) || len(items) > 1:
			extend(doc, key, items...)
		case items[0] == "true" || items[0] == "false":
			doc[key] = items[0] == "true"
		default:
			doc[key] = items[0]
		}
	}
	return doc
}

// flagName spells out the short flags.
func flagName(f systemd.Flag) string {
	long := map[string]string{"c": "config", "d": "data-dir", "t": "token", "s": "server", "i": "node-ip", "o": "write-kubeconfig", "l": "log"}
	return cmp.Or(long[f.Name], f.Name)
}

func (d Distro) configFile(h *survey.Host) string {
	return cmp.Or(h.Engine.ConfigFile, d.etc("config.yaml"))
}

// dropIns are other people's additions to a configuration file, in the engine's order.
func dropIns(h *survey.Host, main string) (files []string) {
	dir := main + ".d/"
	for file := range h.Files {
		if name, inside := strings.CutPrefix(file, dir); inside && name != lastWord && !strings.Contains(name, "/") {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return files
}

// original is what a host's engine is set up with, leaving out our own drop-ins:
// its unit's flags over its files, over its environment.
func (d Distro) original(h *survey.Host) settings {
	s, main := settings{}, d.configFile(h)
	s.read(h.Files[main].Content)
	for _, file := range dropIns(h, main) {
		s.read(h.Files[file].Content)
	}
	service, _ := distro.Service(h, unitDropIn(h)) // Check refuses a unit that cannot be read
	for _, f := range systemd.Flags(service.Command()) {
		if f.Name != "" {
			s.add(flagName(f), []string{f.Value})
		}
	}
	irregular := map[string]string{
		"URL": "server", "KUBECONFIG_MODE": "write-kubeconfig-mode", "KUBECONFIG_OUTPUT": "write-kubeconfig", "CIS_PROFILE": "profile",
	}
	for name, value := range service.Environment {
		rest, ours := strings.CutPrefix(name, strings.ToUpper(d.product)+"_")
		key := cmp.Or(irregular[rest], strings.ToLower(strings.ReplaceAll(rest, "_", "-")))
		if ours && value != "" && s[key] == nil {
			s.add(key, []string{value})
		}
	}
	return s
}

// running is the original settings, with our own drop-in over it.
func (d Distro) running(h *survey.Host) settings {
	s := d.original(h)
	s.read(h.Files[d.configFile(h)+".d/"+lastWord].Content)
	return s
}

const (
	// hostKeys are server keys that say nothing about any other server.
	hostKeys = `advertise-* agent-token* cluster-init datastore-* write-kubeconfig*`
	// planeKeys shape the control plane, although agents take them too.
	planeKeys = `*-extra-mount *-extra-env *-image control-plane-* cloud-provider-* selinux`
)

func (d Distro) originalFile() string { return distro.OriginalDir + "/" + d.product + ".yaml" }

// base is what lies under the declared keys of n. On an adopted host that is its
// original settings. A controller that we add to an adopted cluster gets the
// server keys of the others, since it must agree with them.
func (d Distro) base(n distro.Node) settings {
	s := settings{}
	switch {
	case n.Facts.Adopted():
		return d.original(n.Facts)
	case !n.ClusterAdopted() || !n.Host.Role.IsController():
	case n.Facts != nil && n.Facts.Files[d.originalFile()].Content != nil:
		s.read(n.Facts.Files[d.originalFile()].Content)
	case n.Leader.Adopted():
		s = d.original(n.Leader)
		maps.DeleteFunc(s, func(key string, _ []string) bool {
			shared := listed(d.keys(), key) && !d.agentKey(key) || listed(append(strings.Fields(planeKeys), policyKeys()...), key)
			return !shared || listed(strings.Fields(hostKeys), key)
		})
	case n.Leader != nil:
		s.read(n.Leader.Files[d.originalFile()].Content)
	}
	return s
}

// over lays declared keys over s. A list keeps its original items,
// except those that a declared item of the same name gives another value.
func (s settings) over(declared yamldoc.Map) settings {
	out := settings{}
	maps.Copy(out, s)
	for written, value := range declared {
		key, items := strings.TrimSuffix(written, "+"), settings{}
		if items.add(key, values(value)); !repeatable(key) {
			out[key] = items[key]
			continue
		}
		holds := func(list []string, item string, by func(string) string) bool {
			return slices.ContainsFunc(list, func(other string) bool { return by(other) == by(item) })
		}
		out[key] = slices.DeleteFunc(slices.Clone(out[key]), func(item string) bool {
			return holds(items[key], item, itemName) && !holds(items[key], item, undashed)
		})
		for _, item := range items[key] {
			if !holds(out[key], item, undashed) {
				out[key] = append(out[key], item)
			}
		}
	}
	return out
}

func undashed(item string) string { return strings.TrimLeft(item, "-") }

// flagValues are those that the items of an *-arg key give a flag.
func flagValues(args []string, flag string) (given []string) {
	for _, arg := range args {
		if value, ok := strings.CutPrefix(undashed(arg), flag+"="); ok {
			given = append(given, value)
		}
	}
	return given
}

func itemName(item string) string {
	name, _, _ := strings.Cut(undashed(item), "=")
	return name
}

// wanted is all that the engine of n should run with, apart from the keys that we manage.
func (d Distro) wanted(n distro.Node) settings { return d.base(n).over(d.declared(n, n.Host)) }

// Describe implements distro.Distro.
func (d Distro) Describe(h *survey.Host) distro.Description {
	out, s := distro.Description{Name: d.product}, d.running(h)
	if h.Engine.Controller {
		// The first name beyond its own is most likely the shared one.
		if i := slices.IndexFunc(s["tls-san"], func(name string) bool {
			return cluster.CheckServerName(name) == nil && !h.Has(name) && !strings.EqualFold(name, h.Engine.NodeName)
		}); i >= 0 {
			out.Endpoint = s["tls-san"][i]
		}
	} else if server, err := url.Parse(s.text("server")); err == nil {
		if out.Endpoint = server.Host; server.Port() == d.supervisorPort {
			out.Endpoint = server.Hostname()
		}
	}
	return out
}
