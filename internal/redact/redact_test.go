package redact

import (
	"strings"
	"testing"
)

func TestSecretsAreMaskedAndTheRestIsKept(t *testing.T) {
	for text, want := range map[string]string{
		"a -----BEGIN EC PRIVATE KEY-----\nx\n-----END EC PRIVATE KEY----- b": "a # b",
		"a -----BEGIN PRIVATE KEY-----\ncut":                                  "a #",
		"K10" + strings.Repeat("a", 64) + "::server:x b":                      "# b",
		"using abcdef.0123456789abcdef now":                                   "using # now",
		"--token=x --v=2":                                                     "--token=# --v=2",
		`{"password":"a b","user":"c"}`:                                       `{"password":#,"user":"c"}`,
		"client-key-data: eA==":                                               "client-key-data: #",
		"Authorization: Bearer x":                                             "Authorization: #",
		"https://me:pw@localhost/a":                                           "https://me:#@localhost/a",
		"sesame-street and sesame":                                            "# and #",
		"the token has expired at https://localhost:6443":                     "the token has expired at https://localhost:6443",
	} {
		if got := Text(text, "", "sesame", "sesame-street"); got != strings.ReplaceAll(want, "#", Mask) {
			t.Errorf("%q: %q", text, got)
		}
	}
}

func TestSecretIsMaskedOverSeveralLines(t *testing.T) {
	for _, text := range []string{"  first-line\n  second-line", "- name: AWS_SECRET_ACCESS_KEY\n  value: unknown-line"} {
		if got := Text(text, "first-line\nsecond-line\n"); strings.Contains(got, "-line") {
			t.Errorf("got %q", got)
		}
	}
}
