package receipt

import (
	"net/url"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/redact"
)

// minPart keeps the parts of a secret that are everywhere, such as "v=1" or a
// closing brace, from being masked by themselves.
const minPart = 8

// masker masks a secret line by line too, since diffs and errors indent it.
// The first and last lines of PEM stay, or other keys could not be found by them.
func masker(secrets []string) func(string) string {
	all := slices.Clone(secrets)
	for _, secret := range secrets {
		for line := range strings.Lines(secret) {
			if line = strings.TrimSpace(line); len(line) >= minPart && !strings.HasPrefix(line, "-----") {
				all = append(all, line)
			}
		}
	}
	return func(text string) string { return redact.Text(text, all...) }
}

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
