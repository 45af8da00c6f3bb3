package bundle

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"terraform-provider-cargoship/internal/bundle/internal/blob"
	"terraform-provider-cargoship/internal/bundle/internal/scratch"
	"terraform-provider-cargoship/internal/bundle/internal/tarfile"
)

// unpacking copies an archive's files out in the background, so that the first
// can be uploaded while the rest are still to come. It checks every byte against
// the index, since the archive may have been replaced since Open, or the index
// taken from the cache.
type unpacking struct {
	// verified has a channel for each digest, closed once that file is whole and right.
	verified map[string]chan struct{}
	cancel   context.CancelFunc
	ended    chan struct{}
	err      error
}

func startUnpacking(source string, entries map[string]Entry, dir *scratch.Dir) *unpacking {
	// It serves every host, so no one caller's context may end it.
	ctx, cancel := context.WithCancel(context.Background())
	u := &unpacking{verified: map[string]chan struct{}{}, cancel: cancel, ended: make(chan struct{})}
	wanted := map[string]Entry{}
	for digest, e := range entries {
		wanted[e.Path], u.verified[digest] = e, make(chan struct{})
	}
	go func() {
		defer close(u.ended)
		u.err = u.run(ctx, source, wanted, dir)
	}()
	return u
}

func (u *unpacking) run(ctx context.Context, source string, wanted map[string]Entry, dir *scratch.Dir) error {
	archive, err := os.Open(source)
	if err != nil {
		return err
	}
	defer archive.Close()

	changed := func(name string) error {
		return fmt.Errorf("%s has changed since the package was verified; plan again", name)
	}
	err = tarfile.Walk(ctx, archive, func(name string, size int64, content io.Reader) error {
		e, ok := wanted[name]
		if !ok {
			return nil
		}
		if size != e.Size {
			return changed(name)
		}
		delete(wanted, name)
		if _, digest, err := blob.Save(ctx, dir.Path(e.Digest), content); err != nil {
			return err
		} else if digest != e.Digest {
			return changed(name)
		}
		close(u.verified[e.Digest])
		return nil
	})
	if err == nil && len(wanted) > 0 {
		return changed("the list of files")
	}
	return err
}

// await returns nil once a file may be opened. After a failure it does so for none.
func (u *unpacking) await(ctx context.Context, digest string) error {
	select {
	case <-u.verified[digest]:
	case <-u.ended:
	case <-ctx.Done():
	}
	select {
	case <-u.ended:
		return cmp.Or(ctx.Err(), u.err)
	default:
		return ctx.Err()
	}
}

func (u *unpacking) stop() {
	u.cancel()
	<-u.ended
}
