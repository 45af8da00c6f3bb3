package step

import (
	"context"
	"slices"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

// Restart restarts a joined host once, for all that it needs. The record says
// that a restart is owed from before the first file moves until the host is
// back, so that no interruption can lose it.
type Restart struct {
	Sync
	Reasons
	// From is the version that an upgrade leaves.
	From cluster.Version
	// Down is set for a controller that is stopped, and has no vote to lose.
	Down bool
	// Drain is nil when its pods stay.
	Drain    *cluster.Drain
	Vote     *Vote `json:"-"`
	Start    host.Action
	Comeback Comeback
	// Deletes are the engine's add-ons that Start takes out of the cluster.
	Deletes []cluster.Object `json:",omitempty"`
	// Rollback is nil when there is no change that could be taken back.
	Rollback *Rollback
	// staysDrained is set when maintenance follows.
	staysDrained bool
}

// Reasons are those for a restart, beside files.
type Reasons struct {
	Upgrade bool
	// Restores names the settings that are not in effect.
	Restores []string
	// Repoints is the file that ties the host to one server, if that is to end.
	Repoints string
	// Registers is set when the host has no Node, and Resumes when a restart is owed and nothing else asks for one.
	Registers, Resumes bool
	// Restored is set when the cluster's data has been replaced under it.
	Restored bool `json:",omitempty"`
	// Renews is set when certificates are renewed, and Expiry is the first one's if that is why.
	Renews bool
	Expiry time.Time
}

func (r Restart) Kind() Kind {
	switch {
	case r.Down:
		return Start{}.Kind()
	case r.Upgrade:
		return "upgrade"
	}
	return r.Sync.Kind()
}

func (r Restart) Traits() Traits {
	return Traits{Files: r.files(), Deletes: r.Deletes, Gives: GivesService}
}

func (r Restart) Effects() Effects {
	configures := slices.ContainsFunc(r.files(), func(f FileChange) bool { return !f.Routine })
	return Effects{EffectRestart}.with(EffectUpgrade, r.Upgrade).with(EffectStart, r.Down).with(EffectDrain, r.Drain != nil).
		with(EffectDeleteObjects, len(r.Deletes) > 0).with(EffectConfigure, len(r.Restores) > 0 || r.Repoints != "" || r.Renews || configures)
}

func (r Restart) Note() string {
	var notes words
	notes.add(r.Upgrade && r.From == r.Comeback.Version, "finish the upgrade to "+r.From.String())
	notes.add(r.Upgrade && r.From != r.Comeback.Version, r.From.String()+" -> "+r.Comeback.Version.String())
	notes = append(notes, r.reasons()...)
	notes.each("restore", r.Restores)
	notes.add(r.Repoints != "", "restore the server in "+r.Repoints)
	notes.add(r.Registers, "register its Node again")
	notes.add(!r.Expiry.IsZero(), "renew certificates that expire on "+r.Expiry.UTC().Format(time.DateOnly))
	notes.add(len(r.Deletes) > 0, "delete "+cluster.NamesOf(r.Deletes))
	notes.add(r.Resumes, "finish an interrupted restart")
	notes.add(r.Restored, "return to the restored cluster")
	notes.add(r.Down, "start")
	notes.add(r.Drain != nil, r.naming("drain")+", restart")
	notes.add(!r.Down && r.Drain == nil, "restart")
	return strings.Join(notes, "; ")
}

func (r Restart) Run(ctx context.Context, s Session) error {
	install, pending := r.prepared(ctx, s), record.Restarting
	if r.Upgrade {
		pending = record.Upgrading
	} else if r.Renews {
		pending = record.Renewing
	}
	if _, err := s.takeDown(ctx, r.Node, r.Drain, r.Vote, survey.Quorum.AllowsRestart); err != nil {
		return err
	}
	if err := inOrder(ctx, s.doing(r.keepPrevious), s.owing(pending)); err != nil {
		return err
	}
	if s.Record.Role.IsController() {
		defer s.Cluster.ControllerRestarts()
	}
	back := r.Comeback
	back.Ready = back.Ready && (r.Rollback == nil || r.Rollback.WasReady)
	err := inOrder(ctx, s.PauseEngine, s.doing(install.run),
		func(ctx context.Context) error { return r.Start.Run(ctx, s.Machine) }, back.awaited(s, r.Target))
	if err != nil {
		return r.rollBack(ctx, s, back, err)
	}
	if back != r.Comeback {
		if err := (Await{Target: r.Target}).wait(ctx, s); err != nil {
			return err
		}
	}
	return r.conclude(ctx, s)
}

// conclude puts a host that is back to work again.
func (r Restart) conclude(ctx context.Context, s Session) error {
	if r.Rollback != nil {
		if err := s.DropPrevious(ctx); err != nil {
			return err
		}
	}
	if err := s.owing("")(ctx); err != nil || r.staysDrained {
		return err
	}
	return s.Cluster.Uncordon(ctx, r.Node)
}

func (s Session) owing(pending record.Pending) func(context.Context) error {
	return func(ctx context.Context) error {
		s.Record.Pending = pending
		return s.Save(ctx)
	}
}
