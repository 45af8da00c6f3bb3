package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// snapshotFile is one file of a snapshot on a leaving host.
type snapshotFile struct {
	path string
	// name is its place among the snapshots of the controller that takes it.
	name         string
	sha256, size string
}

// handOver copies a leaving host's snapshots to the leader, but for those that
// it has already. A leader that has not joined means that no cluster stays.
func (r *run) handOver(ctx context.Context, m *machine) error {
	wasController := m.Role.IsController() || m.record.Role.IsController() || m.Facts.Engine.Controller
	if !wasController || r.leader == nil || r.leader == m || !r.leader.Joined {
		return nil
	}
	out, err := r.call(ctx, m, "list_snapshots", append([]string{m.record.NodeName}, m.record.Directories...)...)
	if err != nil {
		return fmt.Errorf("listing its snapshots: %w", err)
	}
	files, err := parseSnapshots(string(out))
	if err != nil {
		return fmt.Errorf("listing its snapshots: %w", err)
	}
	for _, f := range files {
		if err := r.copySnapshot(ctx, m, f); err != nil {
			return fmt.Errorf("it was not wiped, since its snapshot %s could not be moved to %s: %w. Fix that, or delete the snapshot if you do not need it", f.path, r.leader.Key, err)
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
func (r *run) copySnapshot(ctx context.Context, m *machine, f snapshotFile) error {
	target, err := r.call(ctx, r.leader, "place_for", f.sha256, f.name)
	if err != nil || len(target) == 0 {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("no data moved for %s", stallTimeout)) })
	defer watchdog.Stop()

	content, sink := io.Pipe()
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		if err := m.sh.Stream(ctx, sink, "cat", f.path); err != nil && !errors.Is(err, io.ErrClosedPipe) {
			cancel(fmt.Errorf("reading it: %w", err))
		}
		_ = sink.Close() // it never fails
	}()
	_, err = r.leader.sh.Pipe(ctx, watched{content, func(n int) {
		m.uploaded.Add(int64(n))
		watchdog.Reset(stallTimeout)
	}}, "receive_snapshot", f.sha256, f.size, string(target))
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	cancel(nil)
	_ = content.Close()
	<-sent
	return err
}
