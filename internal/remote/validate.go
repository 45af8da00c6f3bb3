package remote

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strings"

	"terraform-provider-cargoship/internal/redact"
)

// Both can reach a shell through the %h and %r of a ProxyCommand.
var (
	hostName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]*$`)
	userName = regexp.MustCompile(`^[\pL\pN_.][\pL\pN_.@+:\\-]*\$?$`)
)

// ValidateAddress accepts an IP address, a DNS name or an ssh_config alias.
func ValidateAddress(address string) error {
	if ip, err := netip.ParseAddr(address); err == nil && (ip.Zone() == "" || hostName.MatchString(ip.Zone())) {
		return nil
	}
	switch {
	case address == "":
		return errors.New("the address is empty; give an IP address or a host name")
	case strings.Contains(address, "/"):
		return redact.Refuse(address, "is not an address; give an IP address or a host name, with no scheme or prefix length")
	case strings.Contains(address, "@"):
		return redact.Refuse(address, "is not an address; the user name goes in user")
	case strings.ContainsAny(address, ":[]"):
		return redact.Refuse(address, "is not an address; the port goes in port, and an IPv6 address takes no brackets")
	case strings.Trim(address, "0123456789.") == "":
		return redact.Refuse(address, "is not a valid IP address")
	case len(address) > 253, strings.Contains(address, ".."), !hostName.MatchString(address):
		return redact.Refuse(address, "is neither an IP address nor a host name")
	}
	return nil
}

// ValidateUser accepts a login name, including the forms of directory services.
func ValidateUser(user string) error {
	ok := userName.MatchString(user) && !strings.HasSuffix(user, `\`)
	return redact.Require(ok, user, `is not a user name; use letters, digits and _ . @ + : \ -, starting with a letter, digit or _`)
}

// ValidateHostKey accepts a public key in authorized_keys form, or a SHA256:
// fingerprint.
func ValidateHostKey(key string) error {
	_, err := parsePin(key)
	return err
}

func (e Endpoint) validate() error {
	errs := []error{ValidateAddress(e.Address)}
	if e.Port < 0 || e.Port > 65535 {
		errs = append(errs, fmt.Errorf("port %d is not between 1 and 65535", e.Port))
	}
	if e.User != "" {
		errs = append(errs, ValidateUser(e.User))
	}
	if e.HostKey != "" {
		errs = append(errs, ValidateHostKey(e.HostKey))
	}
	return errors.Join(errs...)
}
