package host

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
)

// Staged is a file that has been sent, or is in place already. Without a Source it is a program of the host's.
type Staged struct {
	Path   string
	Source string `json:"-"`
}

func (s Staged) words() []string {
	return []string{File{Path: s.Path, Source: s.Source}.stagingName(), s.Path}
}

// Trial runs a program before it is put to use, while the engine still runs as it did.
type Trial struct {
	Program Staged
	Args    []string
	// Input, if set, is a file whose path is the last argument.
	Input Staged
	// Version, if set, is the one that it must print.
	Version cluster.Version
}

// Try fails if the program does. A host that runs no program from where files are staged gives no verdict.
func (m *Machine) Try(ctx context.Context, t Trial) error {
	doing := strings.Join(append([]string{"trying", path.Base(t.Program.Path)}, t.Args...), " ")
	out, err := m.ask(ctx, doing, plain("try_program", slices.Concat(t.Program.words(), t.Input.words(), t.Args)...))
	if err != nil || out == "" || t.Version.IsZero() {
		return err
	}
	for word := range strings.FieldsSeq(out) {
		if v, err := cluster.ParseVersion(word); err == nil && v.Compare(t.Version) != 0 {
			return fmt.Errorf("the package says that it holds %s, but its %s is %s; correct spec.version or the file", t.Version, t.Program.Path, v)
		} else if err == nil {
			break
		}
	}
	return nil
}
