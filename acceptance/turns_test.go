//go:build lab

package acceptance

import (
	"slices"
	"testing"
	"time"
)

// labSlots bounds the labs that are up at once: control planes starve on few cores.
var labSlots = make(chan struct{}, 2)

// longestFirst are labs by the time they are up. Were one to come last, it would leave a slot idle.
var longestFirst = []string{"recovery", "years", "production", "life", "fleet", "faults", "ways", "mistakes", "safety", "fwf", "import-" + plainKubeadm, "terraform", "secrets", "install"}

// takeTurn waits for a slot, and holds it until the test ends.
func takeTurn(t *testing.T, lab string) {
	t.Helper()
	place := slices.Index(longestFirst, lab)
	if place < 0 {
		place = len(longestFirst)
	}
	time.Sleep(time.Duration(place) * time.Second) // slots go to those that have waited longest
	labSlots <- struct{}{}
	began := time.Now()
	t.Cleanup(func() {
		t.Logf("had its lab for %s", time.Since(began).Round(time.Second))
		<-labSlots
	})
}
