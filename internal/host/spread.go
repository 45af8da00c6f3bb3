package host

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"sync"
)

const (
	// leastLent is the size below which a file costs less to send than a login does.
	leastLent = 1 << 20
	// loansAtOnce makes the hosts that hold a file three times as many with each round.
	loansAtOnce = 2
	// After this many failed loans in a row, a host gets its files from the runner.
	mostFailures = 2
	// After this many, with none that worked, all hosts do.
	hopelessAfter = 4
)

// spread decides where each host gets a file from. Hosts that have it pass it
// on, so the runner sends it only to one that has nobody to wait for.
type spread struct {
	mu sync.Mutex
	// changed is closed, and replaced, when a host that waits may have a source.
	changed chan struct{}
	// holders are by a file's Source.
	holders        map[string][]*holder
	worked, failed int
}

// holder is a host that has a file, or is getting it.
type holder struct {
	*Machine
	file  File
	whole bool
}

// peer is a host's part in the spread, whose lock guards it.
type peer struct {
	lending  int
	retired  bool
	failures int
	// tried are the hosts whose loans to it have failed.
	tried []*Machine
}

func (f File) lendable() bool { return f.Public && f.Size >= leastLent }

// has notes a file that a host was found with.
func (s *spread) has(m *Machine, f File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(m, f).whole = true
	s.wake()
}

func (s *spread) add(m *Machine, f File) *holder {
	if s.holders == nil {
		s.holders = map[string][]*holder{}
	}
	h := &holder{Machine: m, file: f}
	if f.lendable() && m.conn.HostKey() != "" {
		s.holders[f.Source] = append(s.holders[f.Source], h)
	}
	return h
}

func (s *spread) wake() {
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

// claim waits for m's turn, and returns its lender, or nil if the runner is to send the file. settle takes the outcome.
func (s *spread) claim(ctx context.Context, m *Machine, f File) (lender *holder, settle func(error), _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for sources := s.sources(m, f); len(sources) > 0; sources = s.sources(m, f) {
		free := slices.IndexFunc(sources, func(h *holder) bool { return h.whole && h.peer.lending < loansAtOnce })
		if free >= 0 {
			lender = sources[free]
			lender.peer.lending++
			break
		}
		if err := s.await(ctx); err != nil {
			return nil, nil, err
		}
	}
	getting := s.add(m, f)
	return lender, func(err error) { s.settle(getting, lender, err) }, nil
}

func (s *spread) await(ctx context.Context) error {
	if s.changed == nil {
		s.changed = make(chan struct{})
	}
	changed := s.changed
	s.mu.Unlock()
	defer s.mu.Lock()
	select {
	case <-changed:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// sources are the hosts that m may get a file from, now or soon. Those on its own network are enough, if there are any.
func (s *spread) sources(m *Machine, f File) []*holder {
	if !f.lendable() || m.peer.failures >= mostFailures || s.worked == 0 && s.failed >= hopelessAfter {
		return nil
	}
	var near, far []*holder
	for _, h := range s.holders[f.Source] {
		switch {
		case h.Machine == m, h.peer.retired, slices.Contains(m.peer.tried, h.Machine):
		case h.network == m.network:
			near = append(near, h)
		default:
			far = append(far, h)
		}
	}
	if len(near) > 0 {
		return near
	}
	return far
}

// networkOf guesses from an address which hosts are close to each other.
func networkOf(address string) netip.Prefix {
	ip, _ := netip.ParseAddr(address) // those that have none are taken to be together
	network, _ := ip.Prefix(map[bool]int{true: 24, false: 64}[ip.Is4()])
	return network
}

func (s *spread) settle(getting, lender *holder, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.wake()
	if getting.whole = err == nil; err != nil {
		source := getting.file.Source
		s.holders[source] = slices.DeleteFunc(s.holders[source], func(h *holder) bool { return h == getting })
	}
	if lender == nil {
		return
	}
	switch lender.peer.lending--; {
	case err == nil:
		s.worked, getting.peer.failures = s.worked+1, 0
	case errors.Is(err, errCannotLend):
		s.failed, lender.peer.retired = s.failed+1, true
	default:
		s.failed, lender.peer.retired = s.failed+1, lender.peer.retired || isDamaged(err)
		getting.peer.failures, getting.peer.tried = getting.peer.failures+1, append(getting.peer.tried, lender.Machine)
	}
}
