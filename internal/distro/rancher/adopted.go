package rancher

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/systemd"
	"terraform-provider-cargoship/internal/yamldoc"
)

// unitDropIn is where the command line of an adopted host is overridden.
func unitDropIn(h *survey.Host) string {
	if len(h.Engine.UnitFiles) == 0 {
		return ""
	}
	return "/etc/systemd/system/" + path.Base(h.Engine.UnitFiles[0]) + ".d/zz-cargoship.conf"
}

// restated are the keys that an adopted host needs beyond its original
// ones. They go in a drop-in, so that its own files are never edited.
func (d Distro) restated(n distro.Node) settings {
	original, written := d.original(n.Facts), settings{}
	written.read(n.Facts.Files[d.ownDropIn(n.Facts)].Content)
	declared := d.declared(n, n.Host)
	for key := range managedKeys() {
		delete(declared, key)
	}
	if n.Host.Role.IsController() {
		own := slices.Concat([]string{n.Address, n.Name}, original["node-external-ip"], original["advertise-address"])
		names := append([]string{n.Spec.APIHost()}, n.Spec.TLSSAN...)
		extend(declared, "tls-san", slices.DeleteFunc(names, func(name string) bool { return slices.Contains(own, name) })...)
	} else {
		maps.DeleteFunc(declared, func(key string, _ any) bool { return !d.agentKey(key) || key == "token" })
		// Another port, or a proxy on the node itself, is its own way to the servers.
		server, err := url.Parse(original.text("server"))
		if err != nil || !strings.EqualFold(server.Hostname(), n.Spec.APIHost()) && !cluster.IsLoopback(server.Hostname()) || written["server"] != nil {
			declared["server"] = d.supervisorURL(n.Spec.APIHost())
		}
	}
	wanted, out := original.over(declared), settings{}
	for key := range declared {
		key = strings.TrimSuffix(key, "+")
		// A fixed key is in effect already, or the plan is refused. One that we have written stays, or dropping it would cost a restart.
		if !d.isFixed(n, key) && (written[key] != nil || !sameSetting(key, original.text(key), wanted.text(key))) {
			out[key] = wanted[key]
		}
	}
	if n.Host.Role.IsController() {
		d.addMembership(out, original, written, n)
	}
	return out
}

func sameSetting(key, have, want string) bool {
	if key == "write-kubeconfig-mode" {
		return strings.TrimLeft(have, "0") == strings.TrimLeft(want, "0")
	}
	return have == want || have == "" && want == "false"
}

// addMembership adds the keys that say how a server came by its datastore.
func (d Distro) addMembership(out, original, written settings, n distro.Node) {
	if written["cluster-init"] != nil && n.Facts.Engine.Datastore == survey.Etcd || d.movesToEtcd(n, n.Facts) {
		out["cluster-init"] = []string{"true"}
	}
	server := cmp.Or(written.text("server"), original.text("server"))
	if _, inUnit := d.withoutFlags(n.Facts, "server"); len(inUnit) > 0 {
		return // not worth a restart: a member starts whether or not that server answers
	}
	if n.JoinAddress != "" && slices.ContainsFunc(n.Leaving, func(address string) bool { return server == d.supervisorURL(address) }) {
		out["server"] = []string{d.supervisorURL(n.JoinAddress)}
	} else if written["server"] != nil {
		out["server"] = written["server"]
	}
}

// movesToEtcd reports whether the configuration itself, and not just the
// package, asks for a server's SQLite database to become etcd.
func (d Distro) movesToEtcd(n distro.Node, server *survey.Host) bool {
	asked := n.Asked()["cluster-init"] == true || slices.ContainsFunc(n.Spec.Hosts, func(h cluster.Host) bool { return h.EngineConfig["cluster-init"] == true })
	return d.isK3s() && asked && server.Engine.Datastore == survey.SQLite
}

// withoutFlags is a host's command line without the given keys, and those of them that it had.
func (Distro) withoutFlags(h *survey.Host, keys ...string) (rest systemd.Service, had []string) {
	rest, _ = distro.Service(h, unitDropIn(h)) // Check refuses a unit that cannot be read
	flags := systemd.Flags(rest.Words)
	rest.Words = nil
	for _, f := range flags {
		if slices.Contains(keys, flagName(f)) {
			had = append(had, flagName(f))
		} else {
			rest.Words = append(rest.Words, f.Words...)
		}
	}
	return rest, slices.Compact(slices.Sorted(slices.Values(had)))
}

// renderAdopted adds our drop-in, and takes out of the unit's command line the
// flags that would win over it.
func (d Distro) renderAdopted(out *distro.Rendering, n distro.Node) {
	ours := d.restated(n)
	if len(ours) == 0 {
		return
	}
	keys := slices.Sorted(maps.Keys(ours))
	doc := ours.document(keys...)
	for _, key := range keys {
		if doc[key] == nil {
			doc[key] = []any{}
		}
	}
	out.YAML(d.ownDropIn(n.Facts), doc)
	before, err := yamldoc.Marshal(d.original(n.Facts).document(keys...))
	f := out.Last()
	f.Keys, f.Before, f.Backup, out.Err = keys, before, d.movesToEtcd(n, n.Facts), cmp.Or(out.Err, err)
	if n.Host.Role.IsController() {
		f.Inert = []string{"server"}
	}
	if rest, moved := d.withoutFlags(n.Facts, keys...); len(moved) > 0 {
		override := distro.Rendered(unitDropIn(n.Facts), record.KindConfig, 0o600, systemd.Override(rest.Words))
		override.Secret, override.Why = true, "moves --"+strings.Join(moved, ", --")+" from its unit"
		out.Files = append(out.Files, override)
	}
}

// keepRegistries lays our entries over those of an adopted host's file, whose
// other mirrors and credentials stay.
func keepRegistries(out *distro.Rendering, file string, ours registries, h *survey.Host) {
	text, err := yamldoc.Marshal(ours)
	out.Err = cmp.Or(out.Err, err)
	doc, _ := yamldoc.Parse(text)
	var keys []string
	for name := range ours.Mirrors {
		keys = append(keys, "mirrors/"+name)
	}
	for name := range ours.Configs {
		for part := range yamldoc.Get(doc, "configs", name).(yamldoc.Map) {
			keys = append(keys, "configs/"+name+"/"+part)
		}
	}
	slices.Sort(keys)
	theirs, _ := yamldoc.Parse(h.Files[file].Content) // nothing to keep from a file that does not parse
	secret, stale := theirs["configs"] != nil, keys
	if written := h.Record.File(file); written != nil {
		stale = slices.Concat(keys, written.Keys)
	}
	for _, key := range stale {
		at := strings.Split(key, "/")
		parent, _ := yamldoc.Get(theirs, at[:len(at)-1]...).(yamldoc.Map)
		delete(parent, at[len(at)-1])
	}
	out.YAML(file, yamldoc.Merge(theirs, doc))
	out.Last().Keys, out.Last().Secret = keys, secret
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
