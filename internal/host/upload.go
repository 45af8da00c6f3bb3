package host

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
)

//go:embed staging.sh
var stagingScript string

// mostCuts bounds the uploads of a file that are cut before they get any further.
const mostCuts = 3

// Partial is a file that a host lacks. Had is how many bytes a cut transfer has left of it.
type Partial struct {
	File
	Had int64
}

// Opener gives a file's content.
type Opener func(context.Context) (io.ReadCloser, error)

// Unstaged picks the files that the host has neither in place nor staged. It offers the others to its peers.
func (m *Machine) Unstaged(ctx context.Context, files []File) ([]Partial, error) {
	return m.lacking(ctx, "unstaged", files...)
}

func (m *Machine) lacking(ctx context.Context, function string, files ...File) (lacked []Partial, _ error) {
	var args []string
	for _, f := range files {
		args = append(args, f.stagingName(), f.Path, f.Source)
	}
	out, err := m.ask(ctx, "looking for files already sent", plain(function, args...))
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		_, rest, lacks := strings.Cut(out, f.stagingName()+" ")
		if !lacks {
			m.Cluster.spread.has(m, f)
			continue
		}
		p := Partial{File: f}
		if _, err := fmt.Sscan(rest, &p.Had); err != nil {
			return nil, fmt.Errorf("looking for files already sent: the host printed %q", out)
		}
		lacked = append(lacked, p)
	}
	return lacked, nil
}

// transfer is a file on its way to a host, which keeps it only if it has that SHA-256.
type transfer struct {
	Partial
	measures
}

type measures struct {
	sum  string
	size int64
}

func (t transfer) call(function string, more ...string) call {
	return plain(function, append([]string{t.stagingName(), strconv.FormatInt(t.Had, 10), t.sum, strconv.FormatInt(t.size, 10)}, more...)...)
}

// Stage gives the host the rest of a file: from a peer where one will do, and else from open.
func (m *Machine) Stage(ctx context.Context, p Partial, open Opener) (err error) {
	t := transfer{Partial: p}
	if t.measures, err = m.Cluster.measure(ctx, p.File, open); err != nil {
		return err
	}
	for cuts := 0; ; {
		lender, settle, err := m.Cluster.spread.claim(ctx, m, t.File)
		if err != nil {
			return err
		}
		if lender == nil {
			err = m.upload(ctx, t, open)
		} else if err = m.borrow(ctx, lender, t); err == nil {
			m.Sent.Add(t.size - t.Had)
		}
		if settle(err); err == nil || ctx.Err() != nil {
			return err
		}
		left, unseen := m.lacking(ctx, "lacking", t.File)
		if unseen != nil {
			return err
		} else if len(left) == 0 { // only the answer was lost
			return nil
		}
		if left[0].Had <= t.Had && lender == nil {
			cuts++
		}
		// What was there before may be what is wrong with it.
		mendable := isDamaged(err) && t.Had > 0 || errors.Is(err, remote.ErrUnreachable) && cuts < mostCuts
		if t.Partial = left[0]; lender == nil && !mendable {
			return err
		}
	}
}

// isDamaged reports whether a host found that a file was not the package's.
func isDamaged(err error) bool {
	exit, ok := errors.AsType[*remote.ExitError](err)
	return ok && exit.Status == 65
}

func (m *Machine) upload(ctx context.Context, t transfer, open Opener) error {
	content, err := open(ctx)
	if err != nil {
		return err
	}
	defer content.Close()
	if _, err := io.CopyN(io.Discard, content, min(t.Had, t.size)); err != nil {
		return err
	}
	return m.transfers.send(ctx, content, &m.Sent, t.call("receive"))
}

// measure reads an image's archive once for all hosts, since it is made on demand, of verified layers.
func (c *Cluster) measure(ctx context.Context, f File, open Opener) (measures, error) {
	if f.Kind != record.KindImage {
		return measures{f.Source, f.Size}, nil
	}
	stored, _ := c.archives.LoadOrStore(f.Source, &archive{})
	a := stored.(*archive)
	a.Lock()
	defer a.Unlock()
	if a.sum != "" {
		return a.measures, nil
	}
	content, err := open(ctx)
	if err != nil {
		return measures{}, err
	}
	defer content.Close()
	hash := sha256.New()
	if a.size, err = io.Copy(hash, content); err == nil {
		a.sum = hex.EncodeToString(hash.Sum(nil))
	}
	return a.measures, err
}

type archive struct {
	sync.Mutex
	measures
}
