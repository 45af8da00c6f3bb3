package step

import "context"

// Start starts and enables a host's engine as it is.
type Start struct {
	Target
	Stopped, Disabled []string
	Comeback          Comeback
}

func (Start) Kind() Kind       { return "start" }
func (Start) Traits() Traits   { return Traits{Gives: GivesService} }
func (Start) Effects() Effects { return Effects{EffectStart} }

func (st Start) Note() string {
	if len(st.Stopped) > 0 {
		return "start " + list(st.Stopped)
	}
	return "enable " + list(st.Disabled)
}

func (st Start) Run(ctx context.Context, s Session) error {
	return inOrder(ctx, s.StartEngine, st.Comeback.awaited(s, st.Target))
}
