package remote

import "testing"

func TestValidation(t *testing.T) {
	const key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAB"
	for name, tc := range map[string]struct {
		validate  func(string) error
		good, bad []string
	}{
		"address": {
			ValidateAddress,
			[]string{"127.0.0.1", "::1", "fe80::1%eth0", "node-1.example.com.", "my_alias"},
			[]string{"", "-oProxyCommand=x", "a b", "a;b", "host:22", "[::1]", "me@host", "ssh://host", "127.0.0.256", "a..b", "fe80::1%$(x)"},
		},
		"user": {
			ValidateUser,
			[]string{"root", "first.last@example.com", `CORP\ops`, "machine$"},
			[]string{"", "-l", "a b", "a\n", "$(x)", "a'b"},
		},
		"host key": {
			ValidateHostKey,
			[]string{key, key + " comment\n", "SHA256:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU"},
			[]string{"", "ssh-ed25519 AAAA", "SHA256:short", "MD5:aa:bb", key + "\n" + key},
		},
	} {
		for _, value := range tc.good {
			if err := tc.validate(value); err != nil {
				t.Errorf("%s %q: %v", name, value, err)
			}
		}
		for _, value := range tc.bad {
			if tc.validate(value) == nil {
				t.Errorf("%s %q was accepted", name, value)
			}
		}
	}
}
