package step

import (
	"context"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

// Maintain takes a joined host through a maintenance. One that fails stays cordoned.
type Maintain struct {
	Target
	cluster.Maintenance
	// Drain is nil when its pods stay.
	Drain *cluster.Drain
	Vote  *Vote `json:"-"`
	// Restart comes first, under the same drain, if the host needs one as well.
	Restart  *Restart
	Comeback Comeback
}

func (Maintain) Kind() Kind { return "maintain" }

func (m Maintain) Traits() Traits {
	if m.Restart != nil {
		return m.Restart.Traits()
	}
	return Traits{Gives: GivesNothing}
}

func (m Maintain) Effects() Effects {
	effects := Effects{}.with(EffectDrain, m.Drain != nil).with(EffectCommand, m.Command != "").with(EffectReboot, m.Reboot != cluster.RebootNever)
	if m.Restart != nil {
		return slices.Concat(m.Restart.Effects(), effects)
	}
	return effects
}

func (m Maintain) Note() string {
	var notes words
	notes.add(m.Drain != nil, m.naming("drain"))
	if m.Restart != nil {
		notes.add(true, m.Restart.Note())
	}
	notes.add(m.Command != "", "run the command")
	notes.add(m.Reboot == cluster.RebootAlways, "reboot")
	notes.add(m.Reboot == cluster.RebootIfRequired, "reboot if required")
	return "maintenance: " + strings.Join(notes, "; ")
}

func (m Maintain) Run(ctx context.Context, s Session) error {
	if _, err := s.takeDown(ctx, m.Node, m.Drain, m.Vote, survey.Quorum.AllowsRestart); err != nil {
		return err
	}
	if s.Record.Maintenance.ID != m.ID {
		s.Record.Maintenance = record.Maintenance{ID: m.ID}
	}
	if err := inOrder(ctx, s.Save, s.doing(m.restart), s.doing(m.command), s.doing(m.reboot)); err != nil {
		return err
	}
	if err := m.Comeback.awaited(s, m.Target)(ctx); err != nil {
		e := Explained{Failure: err}
		e.Cause, e.Journal = s.Diagnose(ctx)
		return e
	}
	s.Record.Maintenance = record.Maintenance{ID: m.ID, Done: true}
	return inOrder(ctx, s.Save, func(ctx context.Context) error { return s.Cluster.Uncordon(ctx, m.Node) })
}

func (m Maintain) restart(ctx context.Context, s Session) error {
	if m.Restart == nil {
		return nil
	}
	r := *m.Restart
	r.staysDrained = true
	return r.Run(ctx, s)
}

func (m Maintain) command(ctx context.Context, s Session) error {
	if m.Command == "" {
		return nil
	}
	return s.RunCommand(ctx, m.ID, m.Command)
}

// reboot notes the boot that is to end, so that no later run ends another. It asks etcd again, since a command takes time.
func (m Maintain) reboot(ctx context.Context, s Session) error {
	boot, err := s.Boot(ctx)
	if ended := s.Record.Maintenance.Boot; err != nil || m.Reboot == cluster.RebootNever || ended != "" && ended != boot {
		return err
	}
	if m.Reboot == cluster.RebootIfRequired {
		if wanted, err := s.WantsReboot(ctx); err != nil || !wanted {
			return err
		}
	}
	vote := m.Vote
	if vote != nil {
		vote = &Vote{} // the command may have stopped its member
	}
	if _, err := s.takeDown(ctx, m.Node, nil, vote, survey.Quorum.AllowsRestart); err != nil {
		return err
	}
	if s.Record.Maintenance.Boot = boot; s.Record.Role.IsController() {
		defer s.Cluster.ControllerRestarts()
	}
	return inOrder(ctx, s.Save, func(ctx context.Context) error { return s.Reboot(ctx, boot) })
}
