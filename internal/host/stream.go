package host

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"
)

const (
	// stallTimeout is how long a transfer may move no data.
	stallTimeout = 2 * time.Minute
	// slowestHash, in bytes a second, is the least that a host is taken to manage.
	slowestHash = 10 << 20
)

// send streams to a shell function. It is bounded by stalling, and not by the timeout.
func (s Shell) send(ctx context.Context, content io.Reader, count *atomic.Int64, c call) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("the host took no data for %s", stallTimeout)) })
	defer watchdog.Stop()
	var sent int64
	_, err := s.pipe(ctx, readerFunc(func(p []byte) (int, error) {
		n, err := content.Read(p)
		sent += int64(n)
		count.Add(int64(n))
		if watchdog.Reset(stallTimeout); err != nil { // after the last byte, the host reads them all back
			watchdog.Reset(stallTimeout + time.Duration(sent/slowestHash)*time.Second)
		}
		return n, err
	}), c)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

type readerFunc func([]byte) (int, error)

func (read readerFunc) Read(p []byte) (int, error) { return read(p) }

// fetch streams a file from the host. It is bounded by stalling, and not by the timeout.
func (m *Machine) fetch(ctx context.Context, to io.Writer, file string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("no data moved for %s", stallTimeout)) })
	defer watchdog.Stop()
	err := m.stream(ctx, nil, writerFunc(func(p []byte) (int, error) {
		watchdog.Reset(stallTimeout)
		n, err := to.Write(p)
		if m.Sent.Add(int64(n)); err != nil {
			cancel(err)
		}
		return n, err
	}), plain("cat", file))
	return cmp.Or(context.Cause(ctx), err)
}

type writerFunc func([]byte) (int, error)

func (write writerFunc) Write(p []byte) (int, error) { return write(p) }
