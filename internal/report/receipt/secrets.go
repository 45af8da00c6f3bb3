package receipt

import (
	"net/url"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/redact"
)

// minPart keeps the parts of a secret that are everywhere, such as "v=1", from being masked by themselves.
const minPart = 8

// splitSource parts a package's source from its credentials: the user part of
// a URL, and its query, which is where a signed URL has them.
func splitSource(source string) (public string, credentials []string) {
	scheme, rest, isURL := strings.Cut(strings.TrimSpace(source), "://")
	if !isURL {
		return source, nil
	}
	u, err := url.Parse(scheme + "://" + rest)
	if err != nil {
		return scheme + "://" + redact.Mask, []string{rest}
	}
	password, _ := u.User.Password()
	parts := []string{u.User.String(), u.RawQuery}
	if password == "" {
		parts = append(parts, u.User.Username()) // a token
	}
	for _, values := range u.Query() {
		parts = append(parts, values...)
	}
	credentials = append(slices.DeleteFunc(parts, func(part string) bool { return len(part) < minPart }), password)
	u.User, u.RawQuery, u.Fragment = nil, "", ""
	return u.String(), credentials
}
