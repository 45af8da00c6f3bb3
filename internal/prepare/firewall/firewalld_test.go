package firewall

import (
	"testing"

	"terraform-provider-cargoship/internal/cluster"
)

func TestAPolicyKeepsTheNameThatHostsKnowItBy(t *testing.T) {
	const want = "cargoship_1b49e2e"
	if got := zonePolicyOf(rule{Tier: rejected, Direction: cluster.Forward, Ingress: "dmz", Egress: anyZone}).name; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
