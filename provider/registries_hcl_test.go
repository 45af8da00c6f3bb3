package provider

import (
	"testing"

	"terraform-provider-cargoship/internal/cluster"
)

func TestRegistriesAreWrittenWithQuotedKeysAndNoInterpolation(t *testing.T) {
	got := registriesHCL([]cluster.Registry{{
		Name: "a.test:5000", Mirrors: []string{"m.test"}, Rewrite: map[string]string{"^(.*)": "hub/${1}"},
		Access: cluster.RegistryAccess{CA: "one\ntwo", InsecureSkipVerify: true},
	}})
	const want = `  registries = {
    "a.test:5000" = {
      ca                   = "one\ntwo"
      insecure_skip_verify = true
      mirrors              = ["m.test"]
      rewrite = {
        "^(.*)" = "hub/$${1}"
      }
    }
  }`
	if got != want {
		t.Errorf("got\n%s", got)
	}
}
