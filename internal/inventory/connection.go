package inventory

import (
	"errors"
	"strconv"

	"gopkg.in/yaml.v3"

	"terraform-provider-cargoship/internal/remote"
)

const (
	sshPort = 22
	// localAddress is for a local host, since the provider needs an address for each.
	localAddress = "127.0.0.1"
)

// target reads the one connection block of a host.
func (r *reader) target(host *node) remote.Target {
	var targets []remote.Target
	if ssh := host.get("ssh"); !ssh.empty() {
		targets = append(targets, r.native(ssh))
	}
	if ssh := host.get("openSSH"); !ssh.empty() {
		targets = append(targets, remote.Target{Endpoint: r.endpoint(ssh), Transport: remote.OpenSSH})
	}
	if r.isLocal(host.get("localhost")) {
		targets = append(targets, remote.Target{Endpoint: remote.Endpoint{Address: localAddress}, Transport: remote.Local})
	}
	switch len(targets) {
	case 0:
		r.fail(host, "it has no connection; add ssh or openSSH with an address, or localhost")
	case 1:
		return targets[0]
	default:
		r.fail(host, "it has more than one of ssh, openSSH and localhost; keep one")
	}
	return remote.Target{}
}

func (r *reader) native(ssh *node) remote.Target {
	bastion := ssh.get("bastion")
	t := remote.Target{Endpoint: r.endpoint(ssh)}
	if !bastion.empty() {
		t.Bastion = r.endpoint(bastion)
	}
	return t
}

func (r *reader) endpoint(n *node) remote.Endpoint {
	if n = mapping(n, r.fail); n.empty() {
		return remote.Endpoint{}
	}
	e := remote.Endpoint{
		Address: r.required(n.get("address"), remote.ValidateAddress),
		User:    r.text(n.get("user"), remote.ValidateUser, r.fail),
		KeyPath: r.text(n.get("keyPath"), checkKeyPath, r.fail),
		HostKey: r.text(n.get("hostKey"), remote.ValidateHostKey, r.fail),
	}
	e.Port, _ = parsed(r, n.get("port"), parsePort, r.fail)
	r.leaveRest(n)
	return e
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
