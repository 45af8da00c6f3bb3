package bundle

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
)

// Content opens a file that Select returned. The first call begins to unpack the
// archive, and each waits until its own file is verified again. All share that
// copy until Close.
func (p *Package) Content(ctx context.Context, f File) (io.ReadCloser, error) {
	var (
		content io.ReadCloser
		err     error
	)
	if data, ok := p.rendered[f.Digest]; ok {
		content, err = p.store.serve(data)
	} else if archive, ok := p.archives[f.Digest]; ok {
		content, err = p.store.image(ctx, f.Digest, archive)
	} else {
		content, err = p.store.open(ctx, f.Digest)
	}
	if err != nil {
		return nil, fmt.Errorf("taking %s from package %s: %w", f.Target, p.Name, err)
	}
	return content, nil
}

// Close removes what Content unpacked. Content fails from then on.
func (p *Package) Close() error {
	if err := p.store.close(); err != nil {
		return fmt.Errorf("removing the unpacked copy of package %s: %w", p.Name, err)
	}
	return nil
}

var errClosed = errors.New("the package is closed")

// store holds the content of a package by digest. No name from the archive is
// ever part of a path on this machine.
type store struct {
	source   string // empty for a package made in memory
	cacheDir string
	entries  map[string]Entry
	// signature is the content of distro.bundle.sig, which no checksum covers.
	signature []byte
	// download holds source if the cache could not, and goes at close.
	download *scratch

	working sync.RWMutex // held by close to wait for writers
	mu      sync.Mutex
	closed  bool
	scratch *scratch
	jobs    map[string]*job
	// unpacking is nil until content is first needed.
	unpacking *unpacking
}

func newStore(entries []Entry) *store {
	s := &store{entries: make(map[string]Entry, len(entries)), jobs: map[string]*job{}}
	for _, e := range entries {
		if s.entries[e.Digest].Data == nil {
			s.entries[e.Digest] = e
		}
	}
	return s
}

// job is work that is done once, by whichever caller comes first.
type job struct {
	turn chan struct{}
	done bool
	err  error
}

// once runs the named work unless that has been done. A caller that is
// cancelled leaves it for the next, instead of failing every host.
func (s *store) once(ctx context.Context, name string, work func(*scratch) error) (*scratch, error) {
	dir, j, err := s.job(name)
	if err != nil {
		return nil, err
	}
	select {
	case j.turn <- struct{}{}:
		defer func() { <-j.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if !j.done {
		j.err = work(dir)
		j.done = j.err == nil || ctx.Err() == nil
	}
	return dir, j.err
}

func (s *store) job(name string) (*scratch, *job, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scratch == nil {
		dir, err := unpackDir(s.cacheDir)
		if err != nil {
			return nil, nil, fmt.Errorf("making a directory to unpack into: %w", err)
		}
		s.scratch = dir
	}
	if s.jobs[name] == nil {
		s.jobs[name] = &job{turn: make(chan struct{}, 1)}
	}
	return s.scratch, s.jobs[name], nil
}

// unpackDir prefers the cache, because the temporary directory is often in memory.
func unpackDir(cacheDir string) (*scratch, error) {
	if cacheDir != "" && os.MkdirAll(cacheDir, 0o700) == nil {
		if dir, err := newScratch(cacheDir); err == nil {
			return dir, nil
		}
	}
	return newScratch(os.TempDir())
}

func (s *store) open(ctx context.Context, digest string) (io.ReadCloser, error) {
	s.working.RLock()
	defer s.working.RUnlock()
	return s.blob(ctx, digest)
}

func (s *store) blob(ctx context.Context, digest string) (io.ReadCloser, error) {
	switch e, ok := s.entries[digest]; {
	case s.closed:
		return nil, errClosed
	case e.Data != nil:
		return io.NopCloser(bytes.NewReader(e.Data)), nil
	case !ok || s.source == "":
		return nil, errors.New("the package does not hold that content")
	}
	dir, err := s.once(ctx, "unpack", func(dir *scratch) error {
		s.unpacking = startUnpacking(s.source, s.entries, dir)
		return nil
	})
	if err == nil {
		err = s.unpacking.await(ctx, digest)
	}
	if err != nil {
		return nil, fmt.Errorf("unpacking %s: %w", s.source, err)
	}
	return os.Open(dir.path(digest))
}

func (s *store) image(ctx context.Context, id string, archive imageArchive) (io.ReadCloser, error) {
	s.working.RLock()
	defer s.working.RUnlock()
	if s.closed {
		return nil, errClosed
	}
	name := "image-" + id
	dir, err := s.once(ctx, name, func(dir *scratch) error {
		file, err := os.Create(dir.path(name))
		if err != nil {
			return err
		}
		err = archive.write(ctx, file, func(digest string) (io.ReadCloser, error) { return s.blob(ctx, digest) })
		return errors.Join(err, file.Close())
	})
	if err != nil {
		return nil, err
	}
	return os.Open(dir.path(name))
}

func writeHashed(ctx context.Context, name string, r io.Reader) (int64, string, error) {
	file, err := os.Create(name)
	if err != nil {
		return 0, "", err
	}
	size, digest, err := copyHashed(ctx, file, r)
	return size, digest, errors.Join(err, file.Close())
}

func (s *store) close() error {
	s.working.Lock()
	defer s.working.Unlock()
	if s.unpacking != nil {
		s.unpacking.stop()
	}
	var err error
	for _, dir := range []*scratch{s.scratch, s.download} {
		if dir != nil {
			err = errors.Join(err, dir.remove())
		}
	}
	s.closed, s.scratch, s.download = true, nil, nil
	return err
}
