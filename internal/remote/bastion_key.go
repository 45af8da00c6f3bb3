package remote

import (
	"cmp"
	"strconv"
	"strings"
)

// BastionKey is the key that a bastion showed, as a line of known_hosts. It
// names the bastion, so that it is never held against another. Empty means none.
type BastionKey string

func bastionKeyOf(bastion Endpoint, key string) BastionKey {
	if key == "" {
		return ""
	}
	return BastionKey(bastionName(bastion) + " " + key)
}

func bastionName(bastion Endpoint) string {
	return knownName(strings.ToLower(bastion.Address), strconv.Itoa(cmp.Or(bastion.Port, 22)))
}

// Fits reports whether k was seen at this bastion, and agrees with its HostKey if it has one.
func (k BastionKey) Fits(bastion Endpoint) bool {
	name, key, _ := strings.Cut(string(k), " ")
	if k == "" || name != bastionName(bastion) {
		return false
	}
	if bastion.HostKey == "" {
		return true
	}
	// What does not parse has no fingerprint, and Dial reports it.
	seen, _ := parsePin(key)
	stated, _ := parsePin(bastion.HostKey)
	return seen.fingerprint == stated.fingerprint
}

// bastionExpectation is expectation for a bastion. A bastion has no instance_id,
// and may be several machines under one name, so known_hosts outranks its recorded key.
func (d *Dialer) bastionExpectation(id bastionID, sameKey string) (trust, error) {
	setting := "bastion.host_key"
	if id.hop != "" {
		setting = "bastion, with its host_key, in place of ProxyJump"
	}
	want, err := d.expectation(Target{Endpoint: id.Endpoint}, sameKey, setting)
	_, key, _ := strings.Cut(string(id.seen), " ")
	want.recall(key)
	if err != nil || want.strict || want.pinned() || !id.seen.Fits(id.Endpoint) {
		return want, err
	}
	seen, err := recordedPin(key)
	want.fallback = seen.key
	return want, err
}
