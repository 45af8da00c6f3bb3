package rancher

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/yamldoc"
)

// lastWord sorts after the drop-ins that people write.
const lastWord = "zz-cargoship.yaml"

// fixedKeys cannot change on a live node. Each comes with its default.
func (d Distro) fixedKeys(n distro.Node) [][2]string {
	keys := [][2]string{{"data-dir", d.defaultDataDir()}, {"node-ip", n.Address}}
	if n.Host.Role.IsController() {
		keys = append(keys, [][2]string{
			{"cluster-cidr", "10.42.0.0/16"}, {"service-cidr", "10.43.0.0/16"}, {"cluster-dns", "10.43.0.10"}, {"cluster-domain", "cluster.local"},
			{"cni", "canal"}, {"flannel-backend", "vxlan"}, {"token", ""}, {"agent-token", ""},
		}...)
	}
	return keys
}

// Fixed implements distro.Distro.
func (d Distro) Fixed(n distro.Node) []record.Setting {
	wanted := d.wanted(n)
	var fixed []record.Setting
	for _, key := range d.fixedKeys(n) {
		s := record.Setting{Name: key[0], Value: cmp.Or(wanted.text(key[0]), key[1])}
		if s.Secret = listed(strings.Fields(secretKeys), s.Name); s.Secret {
			s.Value = facts.Digest([]byte(password(s.Value)))
		}
		fixed = append(fixed, s)
	}
	for _, m := range d.movables(n) {
		fixed = append(fixed, record.Setting{Name: m.Name(), Value: wanted.valueOf(m), Movable: true})
	}
	return fixed
}

// Unapplied implements distro.Distro. The engine reads our files themselves.
func (Distro) Unapplied(distro.Node) []string { return nil }

// Tie implements distro.Distro. A node that has joined knows every server.
func (Distro) Tie(distro.Node) distro.Tie { return distro.Tie{} }

// Restart implements distro.Distro.
func (d Distro) Restart(ctx context.Context, sh distro.Shell, n distro.Node, change distro.Change) error {
	// The engine is stopped by now, and most restarts need no token.
	unrenewed := d.renewToken(ctx, sh, n, change.Via)
	if err := sh.Do(ctx, "restart", distro.Patience(n), side(n)); err != nil {
		return errors.Join(err, unrenewed)
	}
	return nil
}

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
	var dropIns []string
	dir := d.etc("config.yaml.d") + "/"
	for file := range n.Facts.Files {
		if name, inside := strings.CutPrefix(file, dir); inside && name != lastWord && !strings.Contains(name, "/") {
			dropIns = append(dropIns, file)
		}
	}
	slices.Sort(dropIns)
	effective := yamldoc.Map{}
	for _, file := range dropIns {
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
