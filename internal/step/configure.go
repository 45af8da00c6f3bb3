package step

import (
	"context"

	"terraform-provider-cargoship/internal/host"
)

// Configure installs the engine on a host that is not yet a node.
type Configure struct {
	Target
	*Install
	// Own are the engine's directories. Shared ones count as that too, if the host does not have them yet.
	Own, Shared []string
	Ready       host.Action
}

func (Configure) Kind() Kind       { return "configure" }
func (c Configure) Traits() Traits { return Traits{Files: c.files(), Gives: GivesMembership} }
func (Configure) Effects() Effects { return Effects{EffectInstall} }
func (c Configure) Note() string   { return "install " + c.Version.String() }

func (c Configure) Run(ctx context.Context, s Session) error {
	if err := s.ClaimDirectories(ctx, c.Own, c.Shared); err != nil {
		return err
	}
	if err := c.run(ctx, s); err != nil {
		return err
	}
	return s.Act(ctx, c.Ready)
}
