package rancher

import (
	"cmp"
	"strconv"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/yamldoc"
)

func (d Distro) movables(n distro.Node) []distro.Movable {
	ofNode := func(program, key, value string) distro.Movable {
		return distro.Movable{
			Program: program, Key: key, Default: value,
			Harm: "cut the node off from its running containers and their volumes", Procedure: "drain the node and stop its containers",
		}
	}
	all := []distro.Movable{ofNode("", "snapshotter", "overlayfs"), ofNode("", "container-runtime-endpoint", ""),
		ofNode("kubelet", "root-dir", "/var/lib/kubelet")}
	if d.isK3s() {
		all = append(all, ofNode("", "docker", "false"))
	} else {
		all = append(all, distro.Movable{Key: cloudNameKey, Default: "false", Harm: "give its Node another name", Procedure: "make sure that the names agree"})
	}
	if !n.Host.Role.IsController() {
		return all
	}
	procedure := "follow the steps for " + d.product + " secrets-encrypt"
	if d.isK3s() { // RKE2 always encrypts
		all = append(all, distro.Movable{Key: "secrets-encryption", Default: "false", Harm: "make Secrets unreadable", Procedure: procedure})
	}
	all = append(all, distro.Movable{
		Key: "secrets-encryption-provider", Default: "aescbc", Harm: "disagree with the keys that Secrets are encrypted with", Procedure: procedure,
	})
	return append(all, distro.MovableFlags()...)
}

// valueOf is what a setting comes to. Of a repeated flag the last counts.
func (s settings) valueOf(m distro.Movable) string {
	value := s.text(m.Key)
	if m.Key == cloudNameKey {
		return strconv.FormatBool(namedByCloud(s))
	}
	if m.Program != "" {
		given := append([]string{""}, flagValues(s[m.Program+"-arg"], m.Key)...)
		value = given[len(given)-1]
	}
	if on, err := strconv.ParseBool(value); err == nil && m.Default == "false" {
		return strconv.FormatBool(on)
	}
	return cmp.Or(value, m.Default)
}

// Migrations implements distro.Distro. Both sides go by all of the host's files,
// since other people's keys and drop-ins count as much as ours.
func (d Distro) Migrations(n distro.Node, next *survey.Host) []distro.Migration {
	if doc, _ := yamldoc.Parse(n.Facts.Files[d.configFile(n.Facts)].Content); len(doc) == 0 && !n.Facts.Adopted() {
		return nil
	}
	now, then := d.running(n.Facts), d.running(next)
	var all []distro.Migration
	for _, m := range d.movables(n) {
		all = append(all, distro.Migration{Movable: m, Running: now.valueOf(m), Next: then.valueOf(m)})
	}
	return all
}
