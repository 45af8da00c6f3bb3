package sshconfig

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const maxJumps = 8

// Wish is what is stated of a connection, which goes before the file.
type Wish struct {
	Address, User string
	Port          int
	// Direct is set when it has a bastion, and so needs no jump host.
	Direct bool
}

// Route is the way to one SSH server. Its paths may start with ~.
type Route struct {
	Host string
	Port int
	// User is empty if nothing names one.
	User                            string
	IdentityFiles, CertificateFiles []string
	IdentitiesOnly                  bool
	// KnownHostsFiles is nil unless the file names some, and KeyAlias is the name that they have for the server.
	KnownHostsFiles []string
	KeyAlias        string
	// Jump is the server to connect from, if any.
	Jump *Route
	// Unheeded names the directives that ssh would follow, and for want of which a login may fail.
	Unheeded []string
}

// String tells routes apart.
func (r *Route) String() string {
	if r == nil {
		return ""
	}
	return fmt.Sprintf("%s %s@%s:%d %q", r.Jump, r.User, r.Host, r.Port, r.IdentityFiles)
}

// Directives that only ssh can follow. Without one of the first, the wrong machine might be reached or trusted.
var (
	decisive = []string{"proxycommand", "revokedhostkeys"}
	helpful  = []string{
		"identityagent", "pkcs11provider", "securitykeyprovider", "gssapiauthentication", "hostbasedauthentication",
		"knownhostscommand", "canonicalizehostname", "bindaddress", "bindinterface",
	}
	// steering are those that we follow, and must be sure of.
	steering = []string{"hostname", "port", "user", "proxyjump"}
)

func (f *File) look(w Wish) (*lookup, error) {
	l := &lookup{address: w.Address, lines: map[string][]line{}}
	state := func(keyword, value string, stated bool) {
		if stated {
			l.lines[keyword] = []line{{keyword: keyword, words: []string{value}}}
		}
	}
	state("user", w.User, w.User != "")
	state("port", strconv.Itoa(w.Port), w.Port != 0)
	state("proxyjump", None, w.Direct)
	if f == nil {
		return l, nil
	}
	blocks, err := f.blocks()
	l.read(blocks)
	return l, err
}

// Route finds the way to a server, or says which line only ssh can follow.
func (f *File) Route(w Wish) (*Route, error) { return f.route(w, 0) }

func (f *File) route(w Wish, jumps int) (*Route, error) {
	l, err := f.look(w)
	if err != nil {
		return nil, err
	}
	r := &Route{Host: l.hostName(), User: l.first("user"), KeyAlias: l.first("hostkeyalias")}
	if r.Unheeded, err = l.unheeded(); err != nil {
		return nil, err
	}
	if r.Port, err = strconv.Atoi(cmp.Or(l.first("port"), "22")); err != nil || r.Port < 1 || r.Port > 65535 {
		return nil, fmt.Errorf("%s: a port is a number from 1 to 65535", l.lines["port"][0].place)
	}
	r.IdentitiesOnly = slices.Contains([]string{"yes", "true"}, strings.ToLower(l.first("identitiesonly")))
	known := l.lines["userknownhostsfile"]
	r.IdentityFiles, r.CertificateFiles = r.paths(w.Address, l.lines["identityfile"]), r.paths(w.Address, l.lines["certificatefile"])
	r.KnownHostsFiles = r.paths(w.Address, known[:min(1, len(known))])
	if isOff(l.first("proxyjump")) {
		return r, nil
	}
	r.Jump, err = f.jump(l.lines["proxyjump"][0], w.Address, jumps)
	return r, err
}

func isOff(value string) bool {
	return slices.Contains([]string{"", "no", "false", None}, strings.ToLower(value))
}

func (l *lookup) unheeded() (names []string, _ error) {
	const way = `; set transport = "openssh", or ssh.config_file = "none" to do without the file`
	var lines []line
	for _, keyword := range slices.Sorted(maps.Keys(l.lines)) {
		lines = append(lines, l.lines[keyword][0])
	}
	for i, line := range slices.Concat(lines, l.doubtful) {
		switch keyword, doubtful := strings.ToLower(line.keyword), i >= len(lines); {
		case doubtful && slices.Contains(steering, keyword):
			return nil, fmt.Errorf("%s: %s is under a Match that only ssh can judge"+way, line.place, line.keyword)
		case isOff(line.words[0]):
		case slices.Contains(decisive, keyword):
			return nil, fmt.Errorf("%s: only ssh can follow %s"+way, line.place, line.keyword)
		case slices.Contains(helpful, keyword), doubtful && slices.Contains([]string{"identityfile", "certificatefile", "userknownhostsfile"}, keyword):
			names = append(names, line.keyword)
		}
	}
	return names, nil
}

var variable = regexp.MustCompile(`\$\{(\w+)\}`)

// paths is nil only without lines.
func (r *Route) paths(address string, lines []line) (paths []string) {
	dir, _ := os.UserHomeDir() // without one, the file is not found
	tokens := strings.NewReplacer("%%", "%", "%d", dir, "%h", r.Host, "%n", address, "%k", cmp.Or(r.KeyAlias, address),
		"%p", strconv.Itoa(r.Port), "%r", cmp.Or(r.User, "root"), "%u", localUser())
	for _, line := range lines {
		paths = append([]string{}, paths...)
		for _, path := range slices.DeleteFunc(slices.Clone(line.words), isOff) {
			paths = append(paths, variable.ReplaceAllStringFunc(tokens.Replace(path), os.ExpandEnv))
		}
	}
	return paths
}

// jump gives the last server of a ProxyJump, which is reached through those before it. Only the first has a jump host of its own.
func (f *File) jump(l line, address string, jumps int) (last *Route, _ error) {
	for hop := range strings.SplitSeq(l.words[0], ",") {
		u, err := url.Parse("ssh://" + strings.TrimPrefix(hop, "ssh://"))
		if err != nil || u.Hostname() == "" {
			return nil, fmt.Errorf("%s: write ProxyJump as [user@]host[:port], with commas between several", l.place)
		}
		if jumps++; jumps > maxJumps {
			return nil, fmt.Errorf("%s: ProxyJump leads through more than %d hosts, or in a circle", l.place, maxJumps)
		}
		if last == nil && u.Hostname() == address { // "Host *" takes in the jump host too
			return nil, nil
		}
		port, _ := strconv.Atoi(u.Port()) // 0 without one
		next, err := f.route(Wish{Address: u.Hostname(), User: u.User.Username(), Port: port, Direct: last != nil}, jumps)
		if err != nil {
			return nil, err
		}
		next.User, next.Jump, last = cmp.Or(next.User, localUser()), cmp.Or(last, next.Jump), next
	}
	return last, nil
}

// HostName is what an alias stands for, and "" for an address that is none. An IP address is none, wherever the file sends its logins.
func (f *File) HostName(address string) string {
	if _, err := netip.ParseAddr(address); err == nil {
		return ""
	}
	if l, err := f.look(Wish{Address: address}); err == nil && address != "" && l.hostName() != address {
		return l.hostName()
	}
	return ""
}

// Aliases lists the names that the file spells out, by what they stand for.
func (f *File) Aliases() map[string][]string {
	aliases := map[string][]string{}
	var visit func([]block)
	visit = func(blocks []block) {
		for _, b := range blocks {
			for _, name := range b.words {
				if !b.isMatch && !strings.ContainsAny(name, "*?!") {
					host := f.HostName(name)
					aliases[host] = append(aliases[host], name)
				}
			}
			for _, l := range b.lines {
				visit(l.included.all)
			}
		}
	}
	if f != nil {
		blocks, _ := f.blocks() // a login reports it
		visit(blocks.all)
	}
	delete(aliases, "")
	return aliases
}
