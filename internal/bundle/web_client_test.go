package bundle_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle/build"
	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/digest"
)

// internet answers for every host without a connection, and notes what each request gave away.
type internet struct {
	// redirects are by host and path.
	redirects map[string]string
	body      []byte
	seen      []string
}

func (n *internet) RoundTrip(request *http.Request) (*http.Response, error) {
	u := request.URL
	n.seen = append(n.seen, strings.Join(strings.Fields(fmt.Sprintln(u.Host+u.RequestURI(), request.Header.Get("Authorization"), request.Referer())), " "))
	w := httptest.NewRecorder()
	if to, ok := n.redirects[u.Host+u.Path]; ok {
		w.Header().Set("Location", to)
		w.WriteHeader(http.StatusFound)
	} else if u.Host == "down.test" {
		return nil, io.ErrClosedPipe
	} else {
		_, _ = w.Write(n.body)
	}
	response := w.Result()
	response.Request = request
	return response, nil
}

func TestACredentialGoesToItsOwnServerAndNoOther(t *testing.T) {
	archive := tarOf(t, namedMembers("edge"))
	for name, c := range map[string]struct {
		user       string
		credential source.Credential
		want       string
	}{
		"login":     {"", source.Credential{Username: "me", Password: "pw"}, "a.test/1?k=v Basic bWU6cHc=, A.test:443/2 Basic bWU6cHc="},
		"token":     {"", source.Credential{Token: "t"}, "a.test/1?k=v Bearer t, A.test:443/2 Bearer t"},
		"query":     {"", source.Credential{Query: "?sig=a%2fb&k=w"}, "a.test/1?k=v&sig=a%2fb, A.test:443/2?sig=a%2fb&k=w"},
		"user info": {"me:pw@", source.Credential{Token: "t"}, "a.test/1?k=v Basic bWU6cHc=, A.test:443/2 Basic bWU6cHc="},
	} {
		from, credentials := "https://"+c.user+"a.test/1?k=v", source.Credentials{"a.test": c.credential}
		for use, fetch := range map[string]func(http.RoundTripper) error{
			"open": func(through http.RoundTripper) error {
				_, err := open(t.Context(), from, options{CacheDir: t.TempDir(), Credentials: credentials, Transport: through})
				return err
			},
			"create": func(through http.RoundTripper) error {
				dir := sourceDir(t, fmt.Sprintf("files: [{source: %q, target: /a, shasum: %s}]", from, digest.Sum(archive)))
				_, err := build.Create(t.Context(), build.Options{Dir: dir, Output: dir, Client: source.Client{Credentials: credentials, Transport: through}})
				return err
			},
		} {
			n := &internet{body: archive, redirects: map[string]string{
				"a.test/1": "https://A.test:443/2", "A.test:443/2": "https://a.test:8443/3", "a.test:8443/3": "https://sub.a.test/4", "sub.a.test/4": "https://b.test/5",
			}}
			must(t, fetch(n))
			if got, want := strings.Join(n.seen, ", "), c.want+", a.test:8443/3, sub.a.test/4, b.test/5"; got != want {
				t.Errorf("%s with a %s:\n got %s\nwant %s", use, name, got, want)
			}
		}
	}
}

func TestNoCredentialTravelsOverPlainHTTP(t *testing.T) {
	for _, from := range []string{"http://a.test/f", "http://me:pw@b.test/f"} {
		n := &internet{}
		dir := sourceDir(t, fmt.Sprintf("files: [{source: %q, target: /a, shasum: %s}]", from, digest.Sum("")))
		_, err := build.Create(t.Context(), build.Options{Dir: dir, Output: dir, Client: source.Client{Credentials: source.Credentials{"a.test": {Token: "t"}}, Transport: n}})
		if wantError(t, err, "not sent over plain HTTP"); len(n.seen) > 0 {
			t.Errorf("sent %v", n.seen)
		}
	}
}

func TestARedirectsQueryIsNeitherPrintedNorPassedOn(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	for _, last := range []string{"https://down.test/x?hunter2", "/%zz?sig=hunter2"} {
		n := &internet{redirects: map[string]string{
			"a.test/p": "https://b.test/signed?sig=s", "a.test/v2/app/manifests/1": "https://b.test/signed?sig=s", "b.test/signed": last,
		}}
		_, errWeb := open(t.Context(), "https://a.test/p", options{CacheDir: t.TempDir(), Transport: n})
		_, errRegistry := open(t.Context(), "oci://a.test/app:1", options{CacheDir: t.TempDir(), Transport: n})
		dir := sourceDir(t, "imageConfig: {images: ['a.test/app:1']}")
		_, errImage := build.Create(t.Context(), build.Options{Dir: dir, Output: dir, Client: source.Client{Transport: n}})
		for _, err := range []error{errWeb, errRegistry, errImage} {
			if err == nil || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("got %v", err)
			}
		}
		if seen := strings.Join(n.seen, "\n"); strings.Count(seen, "b.test/signed") < 3 || strings.Contains(seen, "https://") {
			t.Errorf("want three redirects and no Referer in:\n%s", seen)
		}
	}
}

func TestWrongCredentialsAreRefusedWithoutBeingQuoted(t *testing.T) {
	for text, want := range map[string]string{
		`hunter2`:                                                  "must be JSON",
		`{"a.test": {"hunter2": "x"}}`:                             "must be JSON",
		`{"me:hunter2@a.test": {"token": "x"}}`:                    "one server",
		`{"https://a.test": {"token": "hunter2"}}`:                 "one server",
		`{"a.test": {}}`:                                           "is empty",
		`{"a.test": {"token": "hunter2\n"}}`:                       "trimspace",
		`{"a.test": {"token": "hunter2", "username": "x"}}`:        "keep one",
		`{"a.test": {"token": "x"}, "A.test:443": {"token": "y"}}`: "two entries",
	} {
		t.Setenv(source.CredentialsVariable, text)
		_, err := source.CredentialsFromEnvironment()
		if wantError(t, err, want); strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("got %v", err)
		}
	}
}

func TestUserInfoIsFoundAndTakenOut(t *testing.T) {
	for from, want := range map[string]string{
		" https://me:p@ss@a.test/x@y?to=a@b": " https://a.test/x@y?to=a@b",
		"HTTPS://token@a.test":               "HTTPS://a.test",
		"oci://a.test:5000/p@sha256:00":      "",
		"https://a.test:8443/p@1.tar":        "",
		"dist/me@home.tar":                   "",
	} {
		if source.HasCredentials(from) != (want != "") || source.Public(from) != cmp.Or(want, from) {
			t.Errorf("%s gave %s", from, source.Public(from))
		}
	}
	if !source.HasCredentials("https://me:pass/word@a.test/p") {
		t.Error("a password that spoils the URL went unnoticed")
	}
}
