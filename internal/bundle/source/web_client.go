package source

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
)

var errPlainCredentials = errors.New("credentials are not sent over plain HTTP; use https://")

// get follows redirects, and returns any status. Its errors quote no URL.
func (c Client) get(request *http.Request, through http.RoundTripper) (*http.Response, error) {
	// Otherwise a .tar.gz that is served with a Content-Encoding arrives unpacked.
	request.Header.Set("Accept-Encoding", "identity")
	client := http.Client{Transport: authorizer{next: through, credentials: c.Credentials, source: request.URL}}
	response, err := client.Do(request)
	return response, withoutURL(err)
}

// authorizer gives each request the credential of the server that it goes to.
// It works below the client, which would copy a header to subdomains and other
// ports when it follows a redirect.
type authorizer struct {
	next        http.RoundTripper
	credentials Credentials
	// source may have user info, which outranks the login in credentials.
	source *url.URL
}

func (a authorizer) RoundTrip(request *http.Request) (*http.Response, error) {
	c := a.credentials.at(request.URL)
	if user := a.source.User; user != nil && serverOf(a.source) == serverOf(request.URL) {
		password, _ := user.Password()
		c = Credential{Username: user.Username(), Password: password, Query: c.Query}
	}
	if c == (Credential{}) {
		return a.next.RoundTrip(request)
	}
	if request.URL.Scheme != "https" && !cluster.IsLoopback(request.URL.Hostname()) {
		return nil, errPlainCredentials
	}
	request = request.Clone(request.Context())
	if c.isLogin() {
		request.SetBasicAuth(c.Username, c.Password)
	} else if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	addQuery(request.URL, strings.TrimPrefix(c.Query, "?"))
	return a.next.RoundTrip(request)
}

// addQuery leaves the parameters that u has as they are, since a redirect may
// bring a signature of its own. Nothing is encoded anew, which could spoil one.
func addQuery(u *url.URL, query string) {
	own := u.Query()
	for parameter := range strings.SplitSeq(query, "&") {
		if name, _, _ := strings.Cut(parameter, "="); parameter != "" && !own.Has(name) {
			u.RawQuery = strings.TrimPrefix(u.RawQuery+"&"+parameter, "&")
		}
	}
}

// statusError is an HTTP status that brought no file.
type statusError struct {
	code int
	// host is the server that answered, which a redirect may have chosen.
	host string
}

func statusOf(response *http.Response) statusError {
	return statusError{code: response.StatusCode, host: response.Request.URL.Host}
}

func (s statusError) Error() string {
	text := fmt.Sprintf("the server answered %d %s", s.code, http.StatusText(s.code))
	switch s.code {
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Sprintf("%s; check the credentials for %q in the provider's package_credentials, or in %s", text, s.host, CredentialsVariable)
	case http.StatusNotFound, http.StatusGone:
		return text + "; check the URL, and the version in it"
	}
	return text
}
