package survey

import (
	_ "embed"
	"slices"
	"strings"
)

//go:embed prerequisites.sh
var prerequisitesScript string

// Prerequisites is what k3s and RKE2 would find amiss. It is known only on a host that has yet to join.
type Prerequisites struct {
	NoIptables bool
	// NoAppArmorParser is set when AppArmor is on, and nothing can load the profile for containers.
	NoAppArmorParser bool
	// CloudSetup is set when nm-cloud-setup is enabled.
	CloudSetup bool
	// Enforcing is set when SELinux is, and Policies are the engines whose modules it has.
	Enforcing bool
	Policies  []string
}

var _ = fact(prerequisitesScript, func(h *Host, s sections) {
	words := strings.Fields(string(s["prerequisites"]))
	says := func(word string) bool { return slices.Contains(words, word) }
	h.Prerequisites = Prerequisites{says("no-iptables"), says("no-apparmor_parser"), says("cloud-setup"), says("enforcing"), strings.Fields(string(s["policies"]))}
})
