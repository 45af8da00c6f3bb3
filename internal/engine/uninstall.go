package engine

import (
	"context"
	"fmt"
	"strings"

	"terraform-provider-cargoship/internal/remote"
)

// uninstall takes off a host what its record lists, whatever the configuration
// says today. Every part can be repeated, and the record goes last.
func (r *run) uninstall(ctx context.Context, m *machine) error {
	if err := r.beginRemoval(ctx, m); err != nil {
		return err
	}
	var files []string
	for _, f := range m.record.Files {
		files = append(files, f.Path)
	}
	var again []string
	if m.record.Adopted { // what our files had replaced there was the engine's too
		again = m.record.Directories
	}
	wipe := "job wipe_sparing " + remote.Quote(strings.Join(m.record.Volumes, "\n"))
	for _, part := range []struct {
		doing, function string
		args            []string
	}{
		{"stopping the engine", "job stop_engine", m.record.Directories},
		{"removing packages", "job remove_packages " + remote.Quote(m.record.Method), m.record.Packages},
		{"wiping the engine's directories", wipe, m.record.Directories},
		{"removing files", "remove_files", files},
		{"removing the files that it was found with", "remove_found", m.record.Found},
		{"wiping the engine's directories", wipe, again},
	} {
		// A host that was only sent files has no engine of ours to stop.
		if len(part.args) == 0 {
			continue
		}
		if _, err := r.call(ctx, m, part.function, part.args...); err != nil {
			return fmt.Errorf("%s: %w", part.doing, err)
		}
	}
	if err := r.unprepare(ctx, m); err != nil {
		return err
	}
	_, err := r.call(ctx, m, "sweep")
	return err
}
