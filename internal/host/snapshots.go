package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
)

// snapshotFile is one file of a snapshot on a leaving host.
type snapshotFile struct {
	path string
	// name is its place among the snapshots of the controller that takes it.
	name         string
	sha256, size string
}

// Snapshot saves the datastore, and fails unless it then finds a new, whole file.
func (m *Machine) Snapshot(ctx context.Context) error {
	return m.do(ctx, "saving the datastore", job("snapshot", m.Record.NodeName))
}

// HandOverSnapshots copies a leaving host's snapshots to a controller, but for those that it has already.
func (m *Machine) HandOverSnapshots(ctx context.Context, to *Machine) error {
	out, err := m.ask(ctx, "listing its snapshots", plain("list_snapshots", append([]string{m.Record.NodeName}, m.Record.Directories...)...))
	if err != nil {
		return err
	}
	files, err := parseSnapshots(out)
	if err != nil {
		return fmt.Errorf("listing its snapshots: %w", err)
	}
	for _, f := range files {
		if err := m.copySnapshot(ctx, to, f); err != nil {
			return fmt.Errorf("it was not wiped, since its snapshot %s could not be moved to %s: %w. "+
				"Fix that, or delete the snapshot if you do not need it", f.path, to.Key, err)
		}
	}
	return nil
}

func parseSnapshots(text string) ([]snapshotFile, error) {
	var files []snapshotFile
	for lines := range slices.Chunk(slices.Collect(strings.Lines(text)), 2) {
		words := strings.SplitN(strings.TrimSuffix(lines[0], "\n"), " ", 3)
		if len(lines) != 2 || len(words) != 3 || strings.Trim(words[1], "0123456789") != "" || slices.Contains(strings.Split(words[2], "/"), "..") {
			return nil, fmt.Errorf("the host printed %q; rename that file", lines[0])
		}
		files = append(files, snapshotFile{path: strings.TrimSuffix(lines[1], "\n"), sha256: words[0], size: words[1], name: words[2]})
	}
	return files, nil
}

// copySnapshot passes a file through memory, since it holds every Secret.
func (m *Machine) copySnapshot(ctx context.Context, to *Machine, f snapshotFile) error {
	target, err := to.ask(ctx, "finding a place for it", plain("place_for", f.sha256, f.name))
	if err != nil || target == "" {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	content, sink := io.Pipe()
	var reading sync.WaitGroup
	reading.Go(func() {
		if err := m.stream(ctx, nil, sink, plain("cat", f.path)); err != nil && !errors.Is(err, io.ErrClosedPipe) {
			cancel(fmt.Errorf("reading it: %w", err))
		}
		_ = sink.Close() // it never fails
	})
	err = to.send(ctx, content, &m.Sent, plain("receive_snapshot", f.sha256, f.size, target))
	cancel(nil)
	_ = content.Close()
	reading.Wait()
	return err
}
