package host

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
)

// BeginRemoval marks the host as leaving. An adopted one first gets a list of
// the engine's files and packages, since we placed few or none of them.
func (m *Machine) BeginRemoval(ctx context.Context) error {
	if r := m.Record; r.Adopted && r.State != record.Removing {
		out, err := m.ask(ctx, "listing the engine's files", plain("survey_install"))
		if err != nil {
			return err
		}
		for _, line := range lines(out) {
			if kind, name, _ := strings.Cut(line, " "); kind == "file" {
				r.Originals = union(r.Originals, []string{name})
			} else {
				r.Method, r.Packages = kind, union(r.Packages, []string{name})
			}
		}
	}
	return m.Enter(ctx, record.Removing)
}

// SpareVolumes notes in the record those of the paths that hold data, so that
// any run that finishes the removal leaves them. It returns those that a wipe would take.
func (m *Machine) SpareVolumes(ctx context.Context, paths []string) ([]string, error) {
	out, err := m.ask(ctx, "looking for volume data", plain("occupied", paths...))
	m.Record.Volumes = union(m.Record.Volumes, lines(out))
	return slices.DeleteFunc(slices.Clone(m.Record.Volumes), func(path string) bool { return !m.Record.Wipes(path) }), err
}

// Uninstall takes off the host what its record lists, whatever the
// configuration says today. Every part can be repeated, and the record goes last.
func (m *Machine) Uninstall(ctx context.Context, tasks []Task, warn func(problem.Problem)) error {
	if err := m.BeginRemoval(ctx); err != nil {
		return err
	}
	if err := m.StopEngine(ctx); err != nil {
		return err
	}
	r, wipe := m.Record, job("wipe_sparing", strings.Join(m.Record.Volumes, "\n"))
	var again []string
	if r.Adopted { // what our files had replaced there was the engine's too
		again = r.Directories
	}
	for _, part := range []struct {
		doing string
		call  call
		items []string
	}{
		{"removing packages", job("remove_packages", r.Method), r.Packages},
		{"wiping the engine's directories", wipe, r.Directories},
		{"removing files", plain("remove_files"), collection.Map(r.Files, func(f record.File) string { return f.Path })},
		{"removing the engine's original files", plain("remove_originals"), r.Originals},
		{"wiping the engine's directories", wipe, again},
	} {
		if err := m.doEach(ctx, part.doing, part.call, part.items); err != nil {
			return err
		}
	}
	for _, task := range slices.Backward(tasks) {
		if r.Preparation(task.Name()) == nil {
			continue
		}
		if err := m.Prepare(ctx, task, nil, warn); err != nil {
			return fmt.Errorf("undoing its preparation (%s): %w", task.Name(), err)
		}
	}
	return m.do(ctx, "removing its record", plain("sweep"))
}
