package lab

import (
	"net/netip"
	"testing"
)

func TestSubnetsAvoidTheMachinesRoutes(t *testing.T) {
	for route, want := range map[string]string{
		"192.168.0.0/16": "10.213.0.0/24",
		"10.213.0.7/32":  "10.213.1.0/24",
		"10.213.0.0/22":  "10.213.4.0/24",
		"10.0.0.0/8":     "172.29.0.0/24",
	} {
		if got := freeSubnets([]netip.Prefix{netip.MustParsePrefix(route)})[0]; got.String() != want {
			t.Errorf("with a route to %s the first free subnet is %s, want %s", route, got, want)
		}
	}
}
