package source

import (
	"errors"
	"net/url"
	"regexp"
	"strings"

	"terraform-provider-cargoship/internal/redact"
)

// ErrMalformedURL stands in for the parser's error, which may quote a password.
var ErrMalformedURL = errors.New("not a well-formed URL; percent-encode any special character in a password")

// IsRemote tells a URL or a reference from a path.
func IsRemote(source string) bool { return strings.Contains(source, "://") }

// secretParameter finds, in a query, the names under which servers take a signature, token or key.
var secretParameter = regexp.MustCompile(`(?i)(?:^|&)[^=&]*(?:sig|signature|token|key|secret|password|credential|auth|hmac|jwt)=`)

// HasCredentials reports whether a source, well formed or not, names a user or a password, or is signed.
func HasCredentials(source string) bool {
	u, err := url.Parse(strings.TrimSpace(source))
	if err != nil {
		return IsRemote(source) && strings.Contains(source, "@")
	}
	return IsRemote(source) && (u.User != nil || secretParameter.MatchString(u.RawQuery))
}

// Public is a well-formed source less what HasCredentials finds, and otherwise letter for letter the same.
func Public(source string) string {
	if !HasCredentials(source) {
		return source
	}
	if address, query, _ := strings.Cut(source, "?"); secretParameter.MatchString(query) {
		source = address
	}
	scheme, rest, _ := strings.Cut(source, "://")
	authority := rest[:strings.IndexAny(rest+"/", "/?#")]
	return scheme + "://" + rest[strings.LastIndex(authority, "@")+1:]
}

func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

// Discreet is how an error reaches a person. Libraries and servers quote URLs
// that we never see, such as the signed one that a registry redirects to.
func Discreet(err error) error { return discreetError{err} }

type discreetError struct{ err error }

func (e discreetError) Error() string { return redact.URLs(e.err.Error()) }

func (e discreetError) Unwrap() error { return e.err }
