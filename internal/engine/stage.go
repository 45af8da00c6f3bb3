package engine

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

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

// stallTimeout is how long an upload may move no data.
const stallTimeout = 2 * time.Minute

// stagingName differs for each target and content, so that a later run can
// trust a file that it finds staged.
func stagingName(f distro.File) string { return facts.Digest([]byte(f.Path + "\x00" + f.Source))[:32] }

// stage uploads the files that the host has neither in place nor staged.
func (r *run) stage(ctx context.Context, m *machine) error {
	if err := r.save(ctx, m); err != nil {
		return err
	}
	files := m.Uploads()
	var args []string
	for _, f := range files {
		args = append(args, stagingName(f), f.Path, f.Source)
	}
	out, err := r.call(ctx, m, "unstaged", args...)
	if err != nil {
		return fmt.Errorf("looking for files already sent: %w", err)
	}
	wanted := strings.Fields(string(out))
	for _, f := range files {
		if slices.Contains(wanted, stagingName(f)) {
			if err := r.upload(ctx, m, f); err != nil {
				return fmt.Errorf("uploading %s: %w", f.Path, err)
			}
		}
	}
	return nil
}

func (r *run) upload(ctx context.Context, m *machine, f distro.File) error {
	sum, err := r.checksum(ctx, f)
	if err != nil {
		return err
	}
	content, err := r.open(ctx, f)
	if err != nil {
		return err
	}
	defer content.Close()

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("the host took no data for %s", stallTimeout)) })
	defer watchdog.Stop()
	_, err = m.sh.Pipe(ctx, watched{content, func(n int) {
		m.uploaded.Add(int64(n))
		watchdog.Reset(stallTimeout)
	}}, "receive", stagingName(f), strconv.FormatInt(sum.size, 10), sum.sha256)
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

type checksum struct {
	sha256 string
	size   int64
}

// checksum is what the host must find in the upload. An image's archive is made
// on demand, so it is hashed here, once for all hosts.
func (r *run) checksum(ctx context.Context, f distro.File) (checksum, error) {
	if f.Kind != record.KindImage {
		return checksum{f.Source, f.Size}, nil
	}
	once, _ := r.checksums.LoadOrStore(f.Source, sync.OnceValues(func() (checksum, error) {
		content, err := r.open(ctx, f)
		if err != nil {
			return checksum{}, err
		}
		defer content.Close()
		hash := sha256.New()
		size, err := io.Copy(hash, content)
		return checksum{hex.EncodeToString(hash.Sum(nil)), size}, err
	}))
	return once.(func() (checksum, error))()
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
