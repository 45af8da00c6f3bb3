package source

import "testing"

func TestPublicTakesOutWhatHasCredentialsFinds(t *testing.T) {
	for source, want := range map[string]string{
		"https://ops:word@files.test/a.tar":                          "https://files.test/a.tar",
		"https://files.test/a.tar?X-Amz-Expires=9&X-Amz-Signature=f": "https://files.test/a.tar",
		"https://files.test/a.tar?sv=1&sig=f":                        "https://files.test/a.tar",
		"https://ops@files.test/a.tar?private_token=f":               "https://files.test/a.tar",
		"https://files.test/a.tar?ref=main":                          "https://files.test/a.tar?ref=main",
		"oci://files.test/edge:1?arch=arm64":                         "oci://files.test/edge:1?arch=arm64",
		"packages/a@1.tar":                                           "packages/a@1.tar",
	} {
		if got := Public(source); got != want || HasCredentials(source) != (source != want) || HasCredentials(got) {
			t.Errorf("%s became %s, want %s", source, got, want)
		}
	}
}
