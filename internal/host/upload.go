package host

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"terraform-provider-cargoship/internal/record"
)

const (
	// stallTimeout is how long a transfer may move no data.
	stallTimeout = 2 * time.Minute
	// slowestHash, in bytes a second, is the least that a host is taken to manage.
	slowestHash = 10 << 20
)

// Unstaged picks the files that the host has neither in place nor staged.
func (m *Machine) Unstaged(ctx context.Context, files []File) ([]File, error) {
	var args []string
	for _, f := range files {
		args = append(args, f.stagingName(), f.Path, f.Source)
	}
	out, err := m.ask(ctx, "looking for files already sent", plain("unstaged", args...))
	return slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !strings.Contains(out, f.stagingName()) }), err
}

// Upload stages a file's content.
func (m *Machine) Upload(ctx context.Context, f File, content io.Reader) error {
	want := f.Source
	if f.Kind == record.KindImage {
		want = "" // its archive is made on demand, of verified layers
	}
	return m.send(ctx, sealed(content, want), &m.Sent, plain("receive", f.stagingName()))
}

// sealed is content followed by a seal: its SHA-256 in hex. A host keeps no
// upload without one. Content whose SHA-256 is not want, if that is given, ends
// in an error instead.
//
// The seal comes last because an image archive's is not known until it is made.
func sealed(content io.Reader, want string) io.Reader {
	hash := sha256.New()
	var seal io.Reader
	return io.MultiReader(io.TeeReader(content, hash), readerFunc(func(p []byte) (int, error) {
		if seal == nil {
			sum := hex.EncodeToString(hash.Sum(nil))
			if want != "" && sum != want {
				return 0, errors.New("its unpacked copy on this machine is damaged; apply again")
			}
			seal = strings.NewReader(sum)
		}
		return seal.Read(p)
	}))
}

// send streams to a shell function. It is bounded by stalling, and not by the timeout.
func (m *Machine) send(ctx context.Context, content io.Reader, count *atomic.Int64, c call) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("the host took no data for %s", stallTimeout)) })
	defer watchdog.Stop()
	var sent int64
	_, err := m.pipe(ctx, readerFunc(func(p []byte) (int, error) {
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
