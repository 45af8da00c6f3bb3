package engine

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/record"
)

var (
	//go:embed files.sh
	filesScript string
	//go:embed adopt.sh
	adoptScript string
)

const (
	// stallTimeout is how long an upload may move no data.
	stallTimeout = 2 * time.Minute
	// slowestHash, in bytes a second, is the least that a host is taken to manage.
	slowestHash = 10 << 20
	// uploadsAtOnce keeps the line to a host busy while it flushes and checks a file.
	uploadsAtOnce = 2
)

// stagingName differs for each target and content, so that a later run can
// use a file that it finds staged.
func stagingName(f distro.File) string { return facts.Digest([]byte(f.Path + "\x00" + f.Source))[:32] }

// stage uploads the files that the host has neither in place nor staged.
func (r *run) stage(ctx context.Context, m *machine) error {
	if err := r.save(ctx, m); err != nil {
		return err
	}
	files := m.Uploads()
	var args []string
	for _, f := range files {
		args = append(args, stagingName(*f), f.Path, f.Source)
	}
	out, err := r.call(ctx, m, "unstaged", args...)
	if err != nil {
		return fmt.Errorf("looking for files already sent: %w", err)
	}
	wanted := strings.Fields(string(out))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(uploadsAtOnce)
	for _, f := range keep(files, func(f *distro.File) bool { return slices.Contains(wanted, stagingName(*f)) }) {
		group.Go(func() error {
			if err := r.upload(ctx, m, *f); err != nil {
				return fmt.Errorf("uploading %s: %w", f.Path, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (r *run) upload(ctx context.Context, m *machine, f distro.File) error {
	content, err := r.open(ctx, f)
	if err != nil {
		return err
	}
	defer content.Close()
	want := f.Source
	if f.Kind == record.KindImage {
		want = "" // its archive is made on demand, of verified layers
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("the host took no data for %s", stallTimeout)) })
	defer watchdog.Stop()
	var sent int64
	body := watched{content, func(n int) {
		sent += int64(n)
		m.uploaded.Add(int64(n))
		watchdog.Reset(stallTimeout)
	}}
	// After the last byte, the host reads them all back.
	end := watched{strings.NewReader(""), func(int) { watchdog.Reset(stallTimeout + time.Duration(sent/slowestHash)*time.Second) }}
	_, err = m.sh.Pipe(ctx, io.MultiReader(sealed(body, want), end), "receive", stagingName(f))
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (r *run) open(ctx context.Context, f distro.File) (io.ReadCloser, error) {
	if f.Packaged == nil {
		return io.NopCloser(bytes.NewReader(f.Content)), nil
	}
	return r.Package.Content(ctx, *f.Packaged)
}

// watched reports each read.
type watched struct {
	io.Reader
	onRead func(int)
}

func (w watched) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	w.onRead(n)
	return n, err
}
