package step

import (
	"context"
	"errors"
	"fmt"
	"time"

	"terraform-provider-cargoship/internal/backup"
	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/record"
)

// Source is where a restore has its data from. It is zero for the seed's own.
type Source struct {
	// Location is a backup's, and UID and Taken say which one was found there.
	Location, UID string
	Taken         time.Time
	// File is the datastore's among its files.
	File string
}

// Fetch gives the seed of a restore its backup, and finds out whether it could load the data, before anything stops.
type Fetch struct {
	Target
	Source Source
}

func (Fetch) Kind() Kind       { return "fetch" }
func (Fetch) Traits() Traits   { return Traits{Local: true} }
func (Fetch) Effects() Effects { return nil }

func (f Fetch) Note() string {
	if f.Source.Location == "" {
		return "check its data"
	}
	return "upload the backup"
}

func (f Fetch) Run(ctx context.Context, s Session) error {
	if f.Source.Location != "" {
		if err := f.stage(ctx, s); err != nil {
			return fmt.Errorf("nothing was stopped, since the backup could not be sent: %w", err)
		}
	}
	raises, err := s.CheckRestore(ctx, f.Source.File)
	if err == nil && !raises {
		s.Warn(problem.RevisionsGoBack.New("its data has no revision that could be raised."))
	}
	return err
}

func (f Fetch) stage(ctx context.Context, s Session) error {
	r, err := backup.Open(ctx, f.Source.Location, s.Identity)
	if err != nil {
		return err
	}
	defer r.Close()
	if r.UID != f.Source.UID || !r.Taken.Equal(f.Source.Taken) {
		return errors.New("it is no longer the one that was planned with")
	}
	return s.StageBackup(ctx, r)
}

// Halt stops a controller until the restore starts it again.
type Halt struct {
	Target
	// Part is its part in the restore. Its data gets a new place to be set aside in, unless that names one.
	Part record.Restore
}

func (Halt) Kind() Kind       { return "halt" }
func (Halt) Traits() Traits   { return Traits{Local: true} }
func (Halt) Effects() Effects { return Effects{EffectRestore} }
func (Halt) Note() string     { return "stop its control plane" }

func (h Halt) Run(ctx context.Context, s Session) error {
	if s.Record.Restore = h.Part; h.Part.Aside == "" {
		s.Record.Restore.Aside = "before-restore-" + time.Now().UTC().Format("20060102T150405Z")
	}
	return inOrder(ctx, s.reaching(record.Halted), s.Halt)
}

func (s Session) reaching(stage record.Stage) func(context.Context) error {
	return func(ctx context.Context) error {
		s.Record.Restore.Stage = stage
		return s.Save(ctx)
	}
}

// SetAside leaves a halted controller without a datastore, and with the files that it is to start with.
type SetAside struct {
	Target
	// Install is nil when no file changes.
	*Install
}

func (SetAside) Kind() Kind       { return "set_aside" }
func (a SetAside) Traits() Traits { return Traits{Local: true, Files: a.files()} }
func (SetAside) Effects() Effects { return Effects{EffectRestore} }

func (a SetAside) Note() string {
	notes := words{"set its data aside"}
	if a.Install != nil {
		notes.add(a.Version.String() != a.Record.EngineVersion, "install "+a.Version.String())
	}
	a.describe(&notes)
	return list(notes)
}

// Run notes that new files are not in effect, for a run that takes over and finds them in place.
func (a SetAside) Run(ctx context.Context, s Session) error {
	if a.Install != nil {
		if err := inOrder(ctx, s.owing(record.Restarting), s.PauseEngine); err != nil {
			return err
		}
	}
	return inOrder(ctx, s.SetAside, s.doing(a.run), s.reaching(record.Cleared))
}

// Load gives the seed the data that the cluster starts again from.
type Load struct {
	Target
	Source Source
	// Configure is set when the engine's own files are to be made anew from ours.
	Configure bool
}

func (Load) Kind() Kind       { return "load" }
func (Load) Traits() Traits   { return Traits{Local: true} }
func (Load) Effects() Effects { return Effects{EffectRestore} }

func (l Load) Note() string {
	if l.Source.Location == "" {
		return "restore from its own data, as the only member"
	}
	return "restore the backup of " + l.Source.Taken.UTC().Format(time.RFC3339)
}

func (l Load) Run(ctx context.Context, s Session) error {
	if s.Record.State == record.Installing {
		if err := s.Enter(ctx, record.Initialising); err != nil {
			return err
		}
	}
	return inOrder(ctx, func(ctx context.Context) error { return s.Load(ctx, l.Source.File, l.Configure) }, s.reaching(record.Loaded))
}
