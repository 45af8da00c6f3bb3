package bundle

import (
	"errors"
	"net/url"
	"strings"

	"terraform-provider-cargoship/internal/redact"
)

// errMalformedURL stands in for the parser's error, which may quote a password.
var errMalformedURL = errors.New("not a well-formed URL; percent-encode any special character in a password")

// IsRemote tells a URL or a reference from a path.
func IsRemote(source string) bool { return strings.Contains(source, "://") }

// HasUserInfo reports whether a source names a user or a password, well formed or not.
func HasUserInfo(source string) bool {
	u, err := url.Parse(strings.TrimSpace(source))
	if err != nil {
		return IsRemote(source) && strings.Contains(source, "@")
	}
	return IsRemote(source) && u.User != nil
}

// WithoutUserInfo is a well-formed source less its user and password, and
// otherwise letter for letter the same.
func WithoutUserInfo(source string) string {
	if !HasUserInfo(source) {
		return source
	}
	scheme, rest, _ := strings.Cut(source, "://")
	authority := rest[:strings.IndexAny(rest+"/", "/?#")]
	return scheme + "://" + rest[strings.LastIndex(authority, "@")+1:]
}

// withoutCredentials drops the parts of a URL that carry passwords and tokens.
func withoutCredentials(source string) string {
	scheme, _, isURL := strings.Cut(source, "://")
	if !isURL {
		return source
	}
	u, err := url.Parse(source)
	if err != nil || splitsPassword(u) {
		return scheme + "://..."
	}
	u.User, u.RawQuery, u.Fragment = nil, "", ""
	return u.String()
}

// splitsPassword reports whether u may have been meant as user:password@host,
// with a character in the password that ends a URL's host early.
func splitsPassword(u *url.URL) bool {
	rest := strings.ReplaceAll(u.Path, "@sha256:", "") + u.RawQuery + u.Fragment
	return (u.User != nil || strings.Contains(u.Host, ":")) && strings.Contains(rest, "@")
}

func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

// discreetError is how an error leaves this package. Libraries and servers
// quote URLs that we never see, such as the signed one that a registry
// redirects to.
type discreetError struct{ err error }

func (e discreetError) Error() string { return redact.URLs(e.err.Error()) }

func (e discreetError) Unwrap() error { return e.err }
