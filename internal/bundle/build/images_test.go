package build

import "testing"

func TestTheLongestWholePrefixOverrides(t *testing.T) {
	overrides := map[string]string{"example.com": "a.invalid", "example.com/team/": "b.invalid/x/", "example.com/one": "c.invalid/two"}
	for reference, want := range map[string]string{
		"example.com/app:1":      "a.invalid/app:1",
		"example.com/team/app:1": "b.invalid/x/app:1",
		"example.com/one:1":      "c.invalid/two:1",
		"example.company/app:1":  "example.company/app:1",
		"example.com:5000/app:1": "example.com:5000/app:1",
	} {
		if got, err := pullReference(reference, overrides); err != nil || got.String() != want {
			t.Errorf("%s: got %v, %v", reference, got, err)
		}
	}
}
