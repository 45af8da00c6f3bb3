package firewall

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// A report is what the probe says of a host's firewalls.
type report struct {
	// running names those that run, and dormant those that have our rules and were stopped since.
	running, dormant []string
	login            login
	// chains are the site's nftables chains that can be given our rules, and
	// barriers those that drop by default and cannot.
	chains, barriers []baseChain
	// zones are firewalld's, and policies is set if it is new enough to have any.
	zones    []string
	policies bool
	lacksNft bool
	// declared are the lines of the kept Declared. A host without one has rendered instead.
	declared []string
	rendered []renderedFile
}

// A baseChain is an nftables chain that is attached to a hook.
type baseChain struct{ family, table, name, hook string }

func (c baseChain) String() string { return c.family + " " + c.table + " " + c.name }

func parseSurvey(text string) report {
	var s report
	for line := range strings.Lines(text) {
		kind, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch f := strings.Fields(rest); {
		case kind == "running":
			s.running = append(s.running, rest)
		case kind == "dormant":
			s.dormant = append(s.dormant, rest)
		case kind == "zone":
			s.zones = append(s.zones, rest)
		case kind == "lacks-nft":
			s.lacksNft = true
		case kind == "declared":
			s.declared = append(s.declared, rest)
		case kind == "rendered-file":
			s.rendered = append(s.rendered, renderedFile{name: rest})
		case kind == "rendered" && len(s.rendered) > 0:
			last := &s.rendered[len(s.rendered)-1]
			last.lines = append(last.lines, rest)
		case kind == "policies":
			s.policies = true
		case kind == "chain" && len(f) == 4:
			s.chains = append(s.chains, baseChain{f[0], f[1], f[2], f[3]})
		case kind == "barrier" && len(f) == 4:
			s.barriers = append(s.barriers, baseChain{f[0], f[1], f[2], f[3]})
		case kind == "login" && len(f) == 4:
			s.login = parseLogin(f[0], f[2], f[3])
		}
	}
	return s
}

func parseLogin(client, server, port string) login {
	from, errFrom := netip.ParseAddr(client)
	to, errTo := netip.ParseAddr(server)
	number, errPort := strconv.ParseUint(port, 10, 16)
	if errFrom != nil || errTo != nil || errPort != nil {
		return login{}
	}
	return login{from.WithZone("").Unmap(), netip.AddrPortFrom(to.WithZone("").Unmap(), uint16(number))}
}

// managed includes the dormant firewalls, so that starting one again does not cut off the cluster.
func (s report) managed() []backend {
	return slices.DeleteFunc(backends(), func(b backend) bool {
		return !slices.Contains(s.running, b.name()) && !slices.Contains(s.dormant, b.name())
	})
}
