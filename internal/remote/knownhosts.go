package remote

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // the hash that known_hosts uses for names
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"path"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"terraform-provider-cargoship/internal/bom"
	"terraform-provider-cargoship/internal/home"
)

// knownHosts is a parsed known_hosts file. The knownhosts package of x/crypto
// rejects a whole file for one line it cannot parse, and cannot list a host's
// keys apart from its authorities, which choosing a key type needs.
type knownHosts []knownHost

type knownHost struct {
	marker   string
	patterns []string
	key      ssh.PublicKey
}

// knownHostsFor reads the configured file, or else those of defaults that exist.
func (d *Dialer) knownHostsFor(defaults []string) (knownHosts, error) {
	files, configured := defaults, d.opts.KnownHostsFile != ""
	if configured {
		files = []string{d.opts.KnownHostsFile}
	}
	var all knownHosts
	for _, file := range files {
		entries, err := d.known.get(file, func() (knownHosts, error) { return readKnownHosts(file) })
		if err != nil && (configured || !errors.Is(err, fs.ErrNotExist)) {
			return nil, fmt.Errorf("%w: reading known hosts: %w; check ssh.known_hosts_file", ErrHostKey, err)
		}
		all = append(all, entries...)
	}
	return all, nil
}

// readKnownHosts skips the lines it does not understand, as ssh does.
func readKnownHosts(file string) (knownHosts, error) {
	file, err := home.Expand(file)
	if err != nil {
		return nil, err
	}
	data, err := readKeyFile(file)
	if err != nil {
		return nil, err
	}
	var entries knownHosts
	for line := range bytes.Lines(bom.Decode(data)) {
		// ParseKnownHosts refuses a comment of several words.
		fields, keep := bytes.Fields(line), 3
		if len(fields) > 0 && fields[0][0] == '@' {
			keep++
		}
		marker, patterns, key, _, _, err := ssh.ParseKnownHosts(bytes.Join(fields[:min(keep, len(fields))], []byte(" ")))
		if err == nil {
			entries = append(entries, knownHost{marker, patterns, key})
		}
	}
	return entries, nil
}

// knownName is the name under which known_hosts lists a server.
func knownName(host, port string) string { return knownhosts.Normalize(net.JoinHostPort(host, port)) }

func (h knownHost) matches(name string) bool {
	name = strings.ToLower(name)
	matched := false
	for _, pattern := range h.patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if matchPattern(pattern, name) {
			if negated {
				return false
			}
			matched = true
		}
	}
	return matched
}

func matchPattern(pattern, name string) bool {
	if hashed, ok := strings.CutPrefix(pattern, "|1|"); ok {
		encodedSalt, sum, _ := strings.Cut(hashed, "|")
		salt, err := base64.StdEncoding.DecodeString(encodedSalt)
		mac := hmac.New(sha1.New, salt)
		mac.Write([]byte(name))
		return err == nil && base64.StdEncoding.EncodeToString(mac.Sum(nil)) == sum
	}
	// Only * and ? are special here; brackets enclose a host with a port.
	ok, err := path.Match(strings.ReplaceAll(strings.ToLower(pattern), "[", `\[`), name)
	return err == nil && ok
}
