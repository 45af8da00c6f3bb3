package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"terraform-provider-cargoship/internal/cluster"
)

var roles = map[string]cluster.Role{
	"controller":        cluster.Controller,
	"worker":            cluster.Worker,
	"controller+worker": cluster.ControllerWorker,
	"single":            cluster.ControllerWorker,
}

func checkRole(role string) error {
	if roles[role] == "" {
		return errors.New("it is not a role: use controller, worker, controller+worker or single")
	}
	return nil
}

func (r *reader) hosts(n *node) []Host {
	var hosts []Host
	claimed := map[claim]*node{}
	for _, item := range list(n, r.fail) {
		if item = mapping(item, r.fail); item.empty() {
			continue
		}
		if !item.get("winRM").empty() || !item.get("winRm").empty() {
			r.leaveOut(item, "it is reached by winRM, and only Linux hosts are supported; set allow_unmanaged_nodes if it is a node of the cluster")
			continue
		}
		h := r.host(item)
		r.checkDistinct(h, item, claimed)
		hosts = append(hosts, h)
	}
	return hosts
}

func (r *reader) host(n *node) Host {
	engine, machine := mapping(n.get("engine"), r.leaveOut), mapping(n.get("host"), r.leaveOut)
	h := Host{
		Role:             roles[r.required(n.get("role"), checkRole)],
		Target:           r.target(n),
		Hostname:         r.text(n.get("hostname"), cluster.CheckNodeName, r.fail),
		PrivateAddress:   r.text(n.get("privateAddress"), cluster.CheckIP, r.fail),
		PrivateInterface: r.text(n.get("privateInterface"), oneLine, r.fail),
		Profile:          r.profileName(n.get("profile")),
		Labels:           r.labels(r.either(engine.get("labels"), n.get("labels"))),
		Taints:           r.taints(r.either(engine.get("taints"), n.get("taints"))),
	}
	r.leaveRest(n, engine, machine)
	return h
}

// either picks between the current place of a setting and its older one.
func (r *reader) either(current, older *node) *node {
	// A label with no value is a label, so empty would be the wrong test.
	given := func(n *node) bool { return len(n.fields) > 0 || !n.empty() }
	if !given(current) {
		return older
	}
	if given(older) {
		r.leaveOut(older, current.path()+" replaces it")
	}
	return current
}

// profileName takes a name, or the older mapping that has one.
func (r *reader) profileName(n *node) string {
	if n.kind != yaml.MappingNode {
		return r.text(n, oneLine, r.fail)
	}
	name := r.text(n.get("name"), oneLine, r.fail)
	r.leaveRest(n)
	return name
}

// claim is something that only one host can have.
type claim struct{ what, value string }

func (r *reader) checkDistinct(h Host, n *node, claimed map[claim]*node) {
	claims := []claim{{"hostname", h.Hostname}, {"privateAddress", h.PrivateAddress}}
	if t := h.Target; t.Address != "" {
		claims = append(claims, claim{"address and port", fmt.Sprintf("%s %d %s", t.Address, cmp.Or(t.Port, sshPort), t.Bastion.Address)})
	}
	for _, c := range claims {
		c.value = strings.ToLower(c.value)
		if other, taken := claimed[c]; taken && c.value != "" {
			r.fail(n, fmt.Sprintf("it has the same %s as %s; each host must be a machine of its own", c.what, other.path()))
			continue
		}
		claimed[c] = n
	}
}

func (r *reader) checkControllers(inv *Inventory, hosts, balancer *node) {
	controllers, certain := 0, true
	for _, h := range inv.Hosts {
		if h.Role.IsController() {
			controllers++
		}
		certain = certain && h.Role != ""
	}
	switch {
	case len(inv.Hosts) == 0:
		r.fail(hosts, "there are no hosts to import; list each Linux machine here, with a role and an ssh address")
	case controllers == 0 && certain:
		r.fail(hosts, `there is no controller, only workers; add a Linux host with "role: controller"`)
	case controllers > 1 && (balancer.empty() || r.isSealed(balancer)):
		r.fail(balancer, fmt.Sprintf("%d controllers need a name or address in front of them; give it in plain text, under this all lower-case key", controllers))
	}
}
