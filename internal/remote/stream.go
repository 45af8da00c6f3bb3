package remote

import (
	"bytes"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// A markedStream routes what precedes a marker to one writer and what follows
// it to another. Nothing is held back, since a prompt needs an answer; so the
// first part of a marker split over two writes also reaches before.
type markedStream struct {
	marker        []byte
	before, after io.Writer
	found         func()
	passed        bool
	recent        []byte
}

func (s *markedStream) Write(p []byte) (int, error) {
	if s.passed {
		return s.after.Write(p)
	}
	old := len(s.recent)
	s.recent = append(s.recent, p...)
	head, rest, ok := bytes.Cut(s.recent, s.marker)
	if _, err := s.before.Write(head[min(old, len(head)):]); err != nil {
		return 0, err
	}
	if !ok {
		s.recent = s.recent[max(0, len(s.recent)-512):]
		return len(p), nil
	}
	s.passed = true
	s.found()
	if len(rest) > 0 {
		if _, err := s.after.Write(rest); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

const tailSize = 8 << 10

// A tail keeps the end of what is written to it.
type tail struct {
	mu  sync.Mutex
	buf []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.buf = append(t.buf, p...)
	t.buf = t.buf[max(0, len(t.buf)-tailSize):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.buf)
}

// A gate guards a caller's stream, so that the caller has it back once Run returns.
type gate struct {
	busy   chan struct{}
	closed atomic.Bool
}

func newGate() *gate { return &gate{busy: make(chan struct{}, 1)} }

func (g *gate) pass(call func([]byte) (int, error), p []byte) (int, error) {
	g.busy <- struct{}{}
	defer func() { <-g.busy }()
	if g.closed.Load() {
		return 0, io.ErrClosedPipe
	}
	return call(p)
}

// shut waits for a call in progress, but only briefly: it may be a pipe whose
// other end is waiting for Run to return.
func (g *gate) shut() {
	g.closed.Store(true)
	select {
	case g.busy <- struct{}{}:
		<-g.busy
	case <-time.After(500 * time.Millisecond):
	}
}

// drain copies both output streams to their end.
func (x *exchange) drain(stdout, stderr io.Reader) {
	var wg sync.WaitGroup
	// A failed write has aborted the exchange; a failed read shows in the exit status.
	wg.Go(func() { _, _ = io.Copy(x.stderr, stderr) })
	_, _ = io.Copy(x.stdout, stdout)
	wg.Wait()
}
