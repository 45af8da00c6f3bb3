package host

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-cargoship/internal/record"
)

// KeepPrevious copies files before a restart changes them, with those that the engine makes from them
// and the record. With more set, it adds to the copies of an interrupted run, if there are any.
func (m *Machine) KeepPrevious(ctx context.Context, paths []string, more bool) error {
	saved, err := m.Record.Marshal()
	if err != nil {
		return err
	}
	return m.do(ctx, "keeping a copy of its files", plain("keep_previous", append([]string{strconv.FormatBool(more)}, paths...)...).fed(saved))
}

// DropPrevious deletes the copies.
func (m *Machine) DropPrevious(ctx context.Context) error {
	return m.do(ctx, "deleting the copies of its files", plain("drop_previous"))
}

// RestorePrevious puts the copies back, on the host and in its record, and reports whether there were any.
func (m *Machine) RestorePrevious(ctx context.Context) (bool, error) {
	out, err := m.ask(ctx, "putting its previous files back", plain("restore_previous"))
	if err != nil || out == "" {
		return false, err
	}
	paths, saved, _ := strings.Cut(out, "\n\n")
	was, err := record.Parse([]byte(saved))
	if err != nil {
		return true, err
	}
	r := m.Record
	for _, path := range lines(paths) {
		r.Files = slices.DeleteFunc(r.Files, func(f record.File) bool { return f.Path == path })
		if entry := was.File(path); entry != nil {
			r.Files = append(r.Files, *entry)
		}
	}
	r.Declared, r.Fixed = was.Declared, was.Fixed
	return true, m.Save(ctx)
}
