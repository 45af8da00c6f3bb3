package receipt

import (
	"fmt"
	"net"
	"strings"
)

// names holds what a receipt calls its hosts and owners, and what stands for that.
type names struct {
	// aliases are by address, and profiles by name.
	aliases, profiles map[string]string
	// mentions has the alias for each way that text may name a machine, in lower
	// case. It is empty for a name that machines share.
	mentions map[string]string
	// private holds every word of a name, in lower case.
	private map[string]bool
	// phrases are those that a message may keep.
	phrases []string
}

func namesIn(r Receipt) *names {
	n := &names{
		aliases: map[string]string{}, profiles: map[string]string{}, mentions: map[string]string{}, private: map[string]bool{},
		phrases: publicPhrases(),
	}
	for _, h := range r.Hosts {
		number(n.aliases, "host", h.Address)
		number(n.profiles, "profile", h.Profile)
		n.mention(n.aliases[h.Address], h.Hostname, h.PrivateAddress)
		n.hide(h.Hostname, h.Profile, h.PrivateInterface)
	}
	for _, p := range r.Phases {
		for _, h := range p.Hosts {
			number(n.aliases, "host", h.Host)
		}
	}
	for _, w := range r.Outcome.Warnings {
		number(n.aliases, "host", w.Host)
	}
	for address, alias := range n.aliases {
		n.hide(address)
		if host, _, err := net.SplitHostPort(address); err == nil {
			n.mention(alias, host)
		} else {
			n.mention(alias, net.JoinHostPort(address, "22"))
		}
	}
	// An address is a host's identity, whatever else goes by the same name.
	for address, alias := range n.aliases {
		n.mentions[strings.ToLower(address)] = alias
	}
	n.hide(r.Cluster.Name, r.Cluster.LoadBalancer, r.Invocation.Operator, r.Invocation.Host)
	if r.Package != nil && !engineShape.MatchString(r.Package.Name) {
		n.hide(r.Package.Name)
	}
	return n
}

// number gives a name the next alias of its kind, unless it has one.
func number(aliases map[string]string, kind, name string) {
	if name != "" && aliases[name] == "" {
		aliases[name] = fmt.Sprintf("%s-%02d", kind, len(aliases)+1)
	}
}

func (n *names) mention(alias string, names ...string) {
	for _, name := range each(names, strings.ToLower) {
		if other, taken := n.mentions[name]; taken && other != alias {
			n.mentions[name] = ""
		} else {
			n.mentions[name] = alias
		}
	}
}

func (n *names) hide(names ...string) {
	for _, name := range names {
		for _, word := range wordsOf(name) {
			n.private[word] = true
		}
	}
}
