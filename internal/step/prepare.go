package step

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/record"
)

// Prepare runs tasks on a host. Each is in the record from before it begins, so
// that it is finished or undone wherever a run stops.
type Prepare struct {
	Target
	Tasks []Task
}

// Task is one of a host's preparations.
type Task struct {
	Name string
	// Restores is set when putting back what has drifted is all that it is for, and Drift names that.
	Restores bool
	Drift    []string `json:"-"`
	Undo     bool
	// Unplanned is set for a need that was observed on a new host, whose plan rests on its entry alone. It only goes along with others.
	Unplanned bool `json:"-"`

	Task   host.Task   `json:"-"`
	Change host.Change `json:"-"`
	// Digest identifies the change, which may follow the address of a host that is still booting.
	Digest string `json:"-"`
	// Title names what it looks after, and Does says what its change does.
	Title, Does string `json:"-"`
}

func (t Task) note() string {
	switch {
	case t.Undo:
		return "undo its " + t.Title
	case t.Restores:
		return "restore " + list(t.Drift)
	}
	return t.Does
}

func (Prepare) Kind() Kind       { return "prepare" }
func (Prepare) Traits() Traits   { return Traits{Local: true, Gives: GivesPreparation} }
func (Prepare) Effects() Effects { return Effects{EffectConfigure} }

func (p Prepare) Note() string {
	var notes words
	for _, t := range p.Tasks {
		notes.add(!t.Unplanned, t.note())
	}
	return strings.Join(notes, "; ")
}

func (p Prepare) Run(ctx context.Context, s Session) error {
	for _, t := range p.Tasks {
		if s.Record.Preparation(t.Name) == nil {
			s.Record.Prepared = append(s.Record.Prepared, record.Preparation{Task: t.Name})
		}
		s.Record.Preparation(t.Name).Digest = ""
	}
	if err := s.Save(ctx); err != nil {
		return err
	}
	for _, t := range p.Tasks {
		if err := s.Prepare(ctx, t.Task, t.Change, s.Warn); err != nil {
			return fmt.Errorf("%s: %w", t.note(), err)
		} else if !t.Undo {
			s.Record.Preparation(t.Name).Digest = t.Digest
		}
	}
	return inOrder(ctx, s.Save, s.doing(p.restored))
}

// restored fails if what was put back has drifted still, since every later apply would then do the same.
func (p Prepare) restored(ctx context.Context, s Session) error {
	if !slices.ContainsFunc(p.Tasks, func(t Task) bool { return t.Restores }) {
		return nil
	}
	now, err := s.Observe(ctx)
	for _, t := range p.Tasks {
		if err == nil && t.Restores && len(now.Reports[t.Name].Drift) > 0 {
			return fmt.Errorf("%s was restored, and differs again; find what else changes it on the host", list(now.Reports[t.Name].Drift))
		}
	}
	return err
}
