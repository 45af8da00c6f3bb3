package drift

import (
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/record"
)

func TestADiffShowsChangesAndNoSecret(t *testing.T) {
	diff := func(have, want string, wasSecret, isSecret bool) string {
		f := distro.Rendered("config.yaml", record.KindConfig, 0o600, []byte(want))
		f.Secret = isSecret
		return Files([]distro.File{f}, &facts.Host{
			Files:  map[string]facts.File{f.Path: {Content: []byte(have)}},
			Record: &record.Record{Files: []record.File{{Path: f.Path, Secret: wasSecret}}},
		})[0].Diff()
	}
	if got := diff("a: 1\nb: 1\nc: 1\n", "a: 1\nb: 1\nc: 2\n", false, false); got != " b: 1\n-c: 1\n+c: 2" {
		t.Errorf("plain: %q", got)
	}
	if got := diff("token: hunter2old\na: 1\npassword: hunter2pw\n", "token: hunter2new\na: 2\n", false, false); strings.Contains(got, "hunter2") || !strings.Contains(got, "+a: 2") {
		t.Errorf("secret keys: %q", got)
	}
	if got := diff("a: hunter2\n", "a: 1\n", true, false) + diff("a: 1\n", "a: hunter2\n", false, true); got != "" {
		t.Errorf("write-only values: %q", got)
	}
}
