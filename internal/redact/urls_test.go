package redact

import "testing"

func TestAURLKeepsOnlyItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		`Get "https://me:p@ss@a.example/p?sig=x#y": EOF`:    `Get "https://a.example/p": EOF`,
		"GET http://a.example:80?token: 403 (https://b/?x)": "GET http://a.example:80: 403 (https://b/)",
		"oci://a.example/p@sha256:00; is it? me@a.example":  "oci://a.example/p@sha256:00; is it? me@a.example",
	} {
		if got := URLs(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
