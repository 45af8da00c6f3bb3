package inventory

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/k0sproject/rig"

	"gopkg.in/yaml.v3"

	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/yamldoc"
)

const sshPort = 22

// target reads the one connection block of a host. The blocks are rig's, and are decoded as it has them.
func (r *reader) target(host *node) remote.Target {
	var c rig.Connection
	var blocks yaml.Node
	sound := r.soundBlocks(host)
	switch err := cmp.Or(blocks.Encode(sound), blocks.Decode(&c)); {
	case err != nil:
		r.fail(host, "its connection cannot be read")
	case len(sound) > 1:
		r.fail(host, "it has more than one of ssh, openSSH and localhost; keep one")
	case c.SSH != nil:
		return remote.Target{Endpoint: endpointOf(c.SSH), Bastion: endpointOf(c.SSH.Bastion)}
	case c.OpenSSH != nil:
		o := c.OpenSSH
		pin, _ := sound["openSSH"]["hostKey"].(string) // rig has no place for it
		e := remote.Endpoint{Address: o.Address, User: valueOf(o.User), Port: valueOf(o.Port), KeyPath: valueOf(o.KeyPath), HostKey: pin}
		return remote.Target{Endpoint: e, Transport: remote.OpenSSH}
	case c.Localhost != nil:
		return remote.Target{Endpoint: remote.Endpoint{Address: c.Localhost.IPAddress()}, Transport: remote.Local}
	default:
		r.fail(host, "it has no connection; add ssh or openSSH with an address, or localhost")
	}
	return remote.Target{}
}

func endpointOf(s *rig.SSH) remote.Endpoint {
	if s == nil {
		return remote.Endpoint{}
	}
	return remote.Endpoint{Address: s.Address, User: s.User, Port: s.Port, KeyPath: valueOf(s.KeyPath), HostKey: s.HostKey}
}

func valueOf[T any](optional *T) T { return *cmp.Or(optional, new(T)) }

// soundBlocks are a host's connection blocks without the values that are faulty or secret, of which it reports
// the place. A decoder's own message would quote them.
func (r *reader) soundBlocks(host *node) map[string]yamldoc.Map {
	blocks := map[string]yamldoc.Map{}
	if ssh := host.get("ssh"); !ssh.empty() {
		bastion := ssh.get("bastion")
		if blocks["ssh"] = r.soundServer(ssh); !bastion.empty() {
			blocks["ssh"]["bastion"] = r.soundServer(bastion)
		}
	}
	if ssh := host.get("openSSH"); !ssh.empty() {
		blocks["openSSH"] = r.soundServer(ssh)
	}
	if r.isLocal(host.get("localhost")) {
		blocks["localhost"] = yamldoc.Map{"enabled": true}
	}
	return blocks
}

func (r *reader) soundServer(n *node) yamldoc.Map {
	if n = mapping(n, r.fail); n.empty() {
		return yamldoc.Map{}
	}
	server := yamldoc.Map{
		"address": r.required(n.get("address"), remote.ValidateAddress),
		"user":    r.text(n.get("user"), remote.ValidateUser, r.fail),
		"keyPath": r.text(n.get("keyPath"), checkKeyPath, r.fail),
		"hostKey": r.text(n.get("hostKey"), remote.ValidateHostKey, r.fail),
	}
	server["port"], _ = parsed(r, n.get("port"), parsePort, r.fail)
	r.leaveRest(n)
	return server
}

func checkKeyPath(path string) error {
	if oneLine(path) != nil || credential.MatchString(path) {
		return errors.New("it must be the path of a key file; the key itself goes in the provider's ssh.private_key")
	}
	return nil
}

// parsePort takes 0 too, which the CLI reads as no port.
func parsePort(text string) (int, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0, errors.New("it is not a port: use a number from 1 to 65535")
	}
	return int(port), nil
}

// isLocal takes a boolean, or the older mapping that has one.
func (r *reader) isLocal(n *node) bool {
	if n.kind != yaml.MappingNode {
		return flag(n, r.fail)
	}
	enabled := flag(n.get("enabled"), r.fail)
	r.leaveRest(n)
	return enabled
}
