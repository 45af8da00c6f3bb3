package step

import (
	"context"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"terraform-provider-cargoship/internal/host"
)

// uploadsAtOnce keeps the line to a host busy while it flushes and checks a file.
const uploadsAtOnce = 2

// Stage sends and verifies files, and puts none to use. It has none until the host has been observed.
type Stage struct {
	Target
	Files  []host.File
	Trials []host.Trial
}

func (Stage) Kind() Kind       { return "stage" }
func (Stage) Traits() Traits   { return Traits{Gives: GivesUploads} }
func (Stage) Effects() Effects { return nil }

func (st Stage) Note() string {
	if len(st.Files) == 0 {
		return "upload the package's files"
	}
	var size uint64
	for _, f := range st.Files {
		if !f.Secret { // its length is for no plan to show, and may differ at apply
			size += uint64(f.Size)
		}
	}
	if size == 0 {
		return "upload " + count(len(st.Files), "file")
	}
	return fmt.Sprintf("upload %s (%s)", count(len(st.Files), "file"), humanize.Bytes(size))
}

func (st Stage) Run(ctx context.Context, s Session) error {
	err := inOrder(ctx, s.Save, s.doing(st.upload))
	for _, trial := range st.Trials {
		if err == nil {
			err = s.Try(ctx, trial)
		}
	}
	return err
}

func (st Stage) upload(ctx context.Context, s Session) error {
	files, err := s.Unstaged(ctx, st.Files)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(uploadsAtOnce)
	for _, f := range files {
		group.Go(func() error {
			open := func(ctx context.Context) (io.ReadCloser, error) { return s.Open(ctx, f.Path) }
			if err := s.Stage(ctx, f, open); err != nil {
				return fmt.Errorf("uploading %s: %w", f.Path, err)
			}
			return nil
		})
	}
	return group.Wait()
}
