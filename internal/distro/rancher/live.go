package rancher

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/yamldoc"
)

// lastWord sorts after the drop-ins that people write.
const lastWord = "zz-cargoship.yaml"

// A fixedKey cannot change on a live node.
type fixedKey struct{ name, byDefault string }

func (d Distro) fixedKeys(n distro.Node) []fixedKey {
	keys := []fixedKey{{"data-dir", d.defaultDataDir()}, {"node-ip", strings.Join(n.Addresses(), ",")}}
	if n.Host.Role.IsController() {
		// These stand for the defaults of either family, as they do in the records.
		keys = append(keys, []fixedKey{
			{"cluster-cidr", "10.42.0.0/16"}, {"service-cidr", "10.43.0.0/16"}, {"cluster-dns", "10.43.0.10"}, {"cluster-domain", "cluster.local"},
			{"cni", "canal"}, {"flannel-backend", "vxlan"}, {"token", ""}, {"agent-token", ""},
		}...)
	}
	return keys
}

func (d Distro) isFixed(n distro.Node, key string) bool {
	return slices.ContainsFunc(d.fixedKeys(n), func(fixed fixedKey) bool { return fixed.name == key })
}

// Fixed implements distro.Distro.
func (d Distro) Fixed(n distro.Node) []record.Setting {
	wanted, keys, movables := d.wanted(n), d.fixedKeys(n), d.movables(n)
	fixed := make([]record.Setting, 0, len(keys)+len(movables))
	for _, key := range keys {
		s := record.Setting{Name: key.name, Value: cmp.Or(wanted.text(key.name), key.byDefault)}
		if s.Secret = listed(strings.Fields(secretKeys), s.Name); s.Secret {
			s.Value = digest.Sum(password(s.Value))
		}
		fixed = append(fixed, s)
	}
	for _, m := range movables {
		fixed = append(fixed, record.Setting{Name: m.Name(), Value: wanted.valueOf(m), Movable: true})
	}
	return fixed
}

// Unapplied implements distro.Distro. The engine reads our files themselves, and the token files that they name.
// A worker without its certificate may need a new token to get another.
func (d Distro) Unapplied(n distro.Node) []string {
	config := n.Facts.Files[d.etc("config.yaml")].Content
	return slices.DeleteFunc(slices.Clone(n.Facts.Engine.Lacking), func(file string) bool {
		needed := path.Ext(file) == ".crt" && !n.Host.Role.IsController() || bytes.Contains(config, []byte("token-file: "+file+"\n"))
		return n.Facts.Adopted() || !needed
	})
}

// OwnServer implements distro.Distro. A node that has joined knows every server.
func (Distro) OwnServer(distro.Node) distro.OwnServer { return distro.OwnServer{} }

// withTheirs adds to our keys those that someone else put in config.yaml.
func (d Distro) withTheirs(ours, have yamldoc.Map, n distro.Node) yamldoc.Map {
	written := n.Facts.Record.File(d.etc("config.yaml"))
	if written == nil || !n.Facts.Engine.Joined {
		return ours
	}
	all := maps.Clone(have)
	maps.DeleteFunc(all, func(key string, _ any) bool { return slices.Contains(written.Keys, key) })
	return yamldoc.Merge(all, ours)
}

// overridden are our keys to which other people's drop-ins give another value.
// Those files are not ours to edit, so a later one restates the keys.
func (d Distro) overridden(ours yamldoc.Map, n distro.Node) yamldoc.Map {
	effective := yamldoc.Map{}
	for _, file := range dropIns(n.Facts, d.etc("config.yaml")) {
		maps.Copy(effective, n.Shared.Document(n.Facts.Files[file].Content))
	}
	restated := yamldoc.Map{}
	for key, value := range ours {
		if theirs, set := effective[key]; set && !slices.Equal(values(theirs), values(value)) {
			restated[key] = value
		}
	}
	return restated
}
