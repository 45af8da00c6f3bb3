package rancher

import (
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/distro/fields"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/yamldoc"
)

// declared is what the package and the configuration ask for on a host.
func (d Distro) declared(n distro.Node, h cluster.Host) yamldoc.Map {
	c := n.Declared(h.EngineConfig)
	maps.DeleteFunc(c, func(_ string, value any) bool { return value == nil })
	respell(c)
	return c
}

// wanted is all that the engine of n should run with, apart from the keys that we manage. It must not be modified.
func (d Distro) wanted(n distro.Node) settings {
	base := d.base(n)
	if len(base)+len(n.Host.EngineConfig) > 0 {
		return base.over(d.declared(n, n.Host))
	}
	type common struct{}
	return distro.ForCluster(n, common{}, func() settings { return base.over(d.declared(n, n.Host)) })
}

// respell gives values the meaning that the engine's older YAML has for them as they were written.
func respell(c yamldoc.Map) {
	for key, value := range c {
		// The engine takes "true" as it is, and another spelling of it would cost a restart.
		text, isText := value.(string)
		if _, err := strconv.ParseBool(text); isText && err != nil && len(text) <= len("false") && typeOf(key) == fields.Flag {
			c[key], _ = fields.Flag.Read(text) // Check refuses one that is no flag
		}
	}
	if mode, isNumber := c["write-kubeconfig-mode"].(int); isNumber {
		c["write-kubeconfig-mode"] = fileMode(mode)
	}
}

// fileMode spells a mode that YAML has read as a number: 0644 as 420, or 644 as itself.
func fileMode(number int) string {
	if number > 0o777 || slices.Contains([]int{400, 440, 444}, number) {
		return "0" + strconv.Itoa(number)
	}
	return fmt.Sprintf("%04o", number)
}

// config is the content of a host's config.yaml, given what that has now.
func (d Distro) config(n distro.Node, have yamldoc.Map) yamldoc.Map {
	c := d.declared(n, n.Host)
	if base := d.base(n); len(base) > 0 {
		maps.Copy(c, base.over(c).document(slices.Collect(maps.Keys(base))...))
	}
	for key := range managedKeys() {
		delete(c, key)
	}
	c["node-name"] = n.Name
	if c["node-ip"] == nil {
		extend(c, "node-ip", n.Addresses()...)
	}
	if iface := d.flannelInterface(n); iface != "" {
		c[steeringKey] = iface
	}
	d.addJoinKeys(c, have, n)
	if !n.Host.Role.IsController() {
		// A k3s agent dies on any key that it does not know.
		maps.DeleteFunc(c, func(key string, _ any) bool { return !d.agentKey(key) || key == "token" })
		c["server"], c["token-file"] = d.supervisorURL(n.Spec.APIHost()), d.etc("agent-token")
		return c
	}
	for _, token := range []string{"token", "agent-token"} {
		if c[token] == nil {
			c[token+"-file"] = d.etc(token)
		}
	}
	extend(c, "tls-san", append([]string{n.Spec.APIHost()}, n.Spec.TLSSAN...)...)
	if !n.ClusterAdopted() {
		d.addPolicyKeys(c, n)
	}
	return c
}

// addJoinKeys adds the keys that only matter to a host's first start. A joined
// host keeps them as they are, so that they never cost it a restart.
func (d Distro) addJoinKeys(c, have yamldoc.Map, n distro.Node) {
	if n.Facts.Engine.Joined {
		extend(c, "node-taint", slices.DeleteFunc(values(have["node-taint"]), func(t string) bool { return slices.Contains(values(c["node-taint"]), t) })...)
		leaving := slices.ContainsFunc(n.Leaving, func(address string) bool { return have["server"] == d.supervisorURL(address) })
		if !leaving && (have["server"] != nil || have["cluster-init"] != nil || (have != nil && !d.isK3s())) {
			for _, key := range []string{"server", "cluster-init"} {
				if have[key] != nil {
					c[key] = have[key]
				}
			}
			return
		}
	} else {
		for _, t := range n.Host.Taints {
			extend(c, "node-taint", t.String())
		}
	}
	switch {
	case n.JoinAddress != "":
		c["server"] = d.supervisorURL(n.JoinAddress)
	case d.isK3s() && n.Facts.Engine.Datastore != survey.SQLite:
		c["cluster-init"] = true
	}
}

func (d Distro) addPolicyKeys(c yamldoc.Map, n distro.Node) {
	for _, p := range distro.Policies(n, d.etc("")) {
		switch {
		case p.Document == nil:
		case d.isK3s(): // it has no keys for these, and takes the API server's own flags
			p.SwitchOn(d.dataDir(n)+"/server/logs", func(flag, value string) {
				if len(flagValues(values(c["kube-apiserver-arg"]), flag)) == 0 {
					extend(c, "kube-apiserver-arg", flag+"="+value)
				}
			})
		default:
			c[policyKey(p)] = p.Path
		}
	}
}

func (d Distro) supervisorURL(host string) string {
	return "https://" + net.JoinHostPort(host, d.supervisorPort)
}

// values is a key's value as the flags that the engine makes of it.
func values(value any) []string {
	list, isList := value.([]any)
	if !isList && value != nil {
		list = []any{value}
	}
	out := make([]string, len(list))
	for i, item := range list {
		out[i] = fmt.Sprint(item)
	}
	return out
}

// extend adds to a repeatable key the items that it lacks.
func extend(c yamldoc.Map, key string, items ...string) {
	var list []any
	for _, item := range slices.Concat(values(c[key]), items) {
		if !slices.Contains(list, any(item)) {
			list = append(list, item)
		}
	}
	if list != nil {
		c[key] = list
	}
}
