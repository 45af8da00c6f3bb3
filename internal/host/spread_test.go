package host

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-cargoship/internal/remote"
)

type keyed struct{ remote.Conn }

func (keyed) HostKey() string { return "key" }

// spreadOver has a file reach hosts, in transfers of a second each.
// It gives the copies that the runner sent, and the seconds taken.
func spreadOver(t *testing.T, f File, addresses []string, loan func(from, to *Machine) error) (copies, seconds int) {
	synctest.Test(t, func(t *testing.T) {
		c, began := &Cluster{}, time.Now()
		var hosts sync.WaitGroup
		var sent atomic.Int64
		for _, address := range addresses {
			m := &Machine{Address: address, Shell: Shell{conn: keyed{}}, network: networkOf(address)}
			hosts.Go(func() {
				for err := errors.ErrUnsupported; err != nil; {
					lender, settle, _ := c.spread.claim(t.Context(), m, f)
					if time.Sleep(time.Second); lender == nil {
						sent.Add(1)
						err = nil
					} else {
						err = loan(lender.Machine, m)
					}
					settle(err)
				}
			})
			synctest.Wait()
		}
		hosts.Wait()
		copies, seconds = int(sent.Load()), int(time.Since(began).Seconds())
	})
	return copies, seconds
}

func TestFilesSpreadInTheLogarithmOfTheFleet(t *testing.T) {
	sites := func(networks, each int) (addresses []string) {
		for i := range networks * each {
			addresses = append(addresses, fmt.Sprintf("10.0.%d.%d", i%networks, i/networks))
		}
		return addresses
	}
	unless := func(err error, works func(from, to *Machine) bool) func(from, to *Machine) error {
		return func(from, to *Machine) error { return map[bool]error{false: err}[works(from, to)] }
	}
	always := unless(nil, func(_, _ *Machine) bool { return true })
	notFirst := func(from, _ *Machine) bool { return from.Address != "10.0.0.0" }
	large := File{Source: "sum", Size: leastLent, Public: true}
	for name, c := range map[string]struct {
		file            File
		addresses       []string
		loan            func(from, to *Machine) error
		copies, seconds int
	}{
		"one network":               {large, sites(1, 243), always, 1, 6},
		"a file with values in it":  {File{Source: "sum", Size: leastLent}, sites(1, 9), always, 9, 1},
		"a small file":              {File{Source: "sum", Public: true}, sites(1, 9), always, 9, 1},
		"hosts that reach no other": {large, sites(1, 243), unless(io.EOF, func(_, _ *Machine) bool { return false }), 243, 6},
		"two sites, apart":          {large, sites(2, 81), unless(io.EOF, func(from, to *Machine) bool { return from.network == to.network }), 2, 9},
		"a bad copy":                {large, sites(1, 81), unless(&remote.ExitError{Status: 65}, notFirst), 2, 7},
		"a lender that has died":    {large, sites(1, 81), unless(errCannotLend, notFirst), 2, 7},
	} {
		if copies, seconds := spreadOver(t, c.file, c.addresses, c.loan); copies != c.copies || seconds > c.seconds {
			t.Errorf("%s: %d copies in %d rounds, want %d in at most %d", name, copies, seconds, c.copies, c.seconds)
		}
	}
}
