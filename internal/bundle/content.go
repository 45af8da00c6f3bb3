package bundle

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"terraform-provider-cargoship/internal/bundle/internal/blob"
	"terraform-provider-cargoship/internal/bundle/internal/scratch"
)

// Content opens a file that Select returned. The first call begins to unpack the
// archive, and each waits until its own file is verified again. All share that
// copy until Close.
func (p *Package) Content(ctx context.Context, f File) (io.ReadCloser, error) {
	content, err := p.content(ctx, f)
	if err != nil {
		return nil, fmt.Errorf("taking %s from package %s: %w", f.Target, p.Name, err)
	}
	return content, nil
}

// Entries lists all that the package's archive holds, by path.
func (p *Package) Entries() []Entry { return p.archived.sorted() }

// Open is Content for one of Entries.
func (p *Package) Open(ctx context.Context, e Entry) (io.ReadCloser, error) {
	return p.Content(ctx, File{Target: e.Path, Digest: e.Digest})
}

// Close removes what Content unpacked. Content fails from then on.
func (p *Package) Close() error {
	if err := p.store.close(); err != nil {
		return fmt.Errorf("removing the unpacked copy of package %s: %w", p.Name, err)
	}
	return nil
}

func (p *Package) content(ctx context.Context, f File) (io.ReadCloser, error) {
	p.store.working.RLock()
	defer p.store.working.RUnlock()
	if p.store.closed {
		return nil, errors.New("the package is closed")
	}
	if data, ok := p.rendered[f.Digest]; ok {
		return io.NopCloser(bytes.NewReader(data)), nil
	}
	if archive, ok := p.archives[f.Digest]; ok {
		return p.store.image(ctx, archive)
	}
	return p.store.open(ctx, f.Digest)
}

// Archive is where Content finds what a package's entries do not hold. The zero value is nowhere.
type Archive struct {
	Path string
	// CacheDir is where to unpack, if it can be written.
	CacheDir string
	// Remove, if it is set, is called when the package is closed.
	Remove func() error
}

// store holds the content of a package by digest. No name from the archive is
// ever part of a path on this machine.
type store struct {
	archive Archive
	entries map[string]Entry

	working sync.RWMutex // held by close to wait for writers
	mu      sync.Mutex
	closed  bool
	scratch *scratch.Dir
	jobs    sync.Map // of *imageJob, by id
	// unpacking is nil until content is first needed.
	unpacking *unpacking
}

func newStore(entries []Entry) *store {
	s := &store{entries: make(map[string]Entry, len(entries))}
	for _, e := range entries {
		if s.entries[e.Digest].Data == nil {
			s.entries[e.Digest] = e
		}
	}
	return s
}

// begin makes the directory and starts to unpack, unless that has been done.
func (s *store) begin() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scratch != nil {
		return nil
	}
	if s.scratch, err = scratch.InCache(s.archive.CacheDir); err != nil {
		return fmt.Errorf("making a directory to unpack into: %w", err)
	}
	if s.archive.Path != "" {
		s.unpacking = startUnpacking(s.archive.Path, s.entries, s.scratch)
	}
	return nil
}

func (s *store) copy(ctx context.Context, w io.Writer, digest string) error {
	content, err := s.open(ctx, digest)
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(w, blob.NewReader(ctx, content))
	return err
}

func (s *store) open(ctx context.Context, digest string) (io.ReadCloser, error) {
	switch e, ok := s.entries[digest]; {
	case e.Data != nil:
		return io.NopCloser(bytes.NewReader(e.Data)), nil
	case !ok || s.archive.Path == "":
		return nil, errors.New("the package does not hold that content")
	}
	err := s.begin()
	if err == nil {
		err = s.unpacking.await(ctx, digest)
	}
	if err != nil {
		return nil, fmt.Errorf("unpacking %s: %w", s.archive.Path, err)
	}
	return os.Open(s.scratch.Path(digest))
}

// imageJob is the writing of one image's archive, by whichever caller comes first.
type imageJob struct {
	turn chan struct{}
	done bool
	err  error
}

func (s *store) image(ctx context.Context, archive imageArchive) (io.ReadCloser, error) {
	if err := s.begin(); err != nil {
		return nil, err
	}
	stored, _ := s.jobs.LoadOrStore(archive.id, &imageJob{turn: make(chan struct{}, 1)})
	j, name := stored.(*imageJob), s.scratch.Path("image-"+archive.id)
	select {
	case j.turn <- struct{}{}:
		defer func() { <-j.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if !j.done {
		file, err := os.Create(name)
		if err == nil {
			err = errors.Join(archive.write(ctx, file, s), file.Close())
		}
		// A caller that is cancelled leaves it for the next, instead of failing every host.
		j.err, j.done = err, err == nil || ctx.Err() == nil
	}
	if j.err != nil {
		return nil, j.err
	}
	return os.Open(name)
}

func (s *store) close() error {
	s.working.Lock()
	defer s.working.Unlock()
	if s.unpacking != nil {
		s.unpacking.stop()
	}
	var err error
	if s.scratch != nil {
		err = s.scratch.Remove()
	}
	if s.archive.Remove != nil {
		err = errors.Join(err, s.archive.Remove())
	}
	s.closed, s.scratch, s.archive.Remove = true, nil, nil
	return err
}
