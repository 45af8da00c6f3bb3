package step

import (
	"context"

	"terraform-provider-cargoship/internal/host"
)

// Uninstall wipes a machine, once it has proved to be Node, and tells the cluster nothing.
type Uninstall struct {
	Target
	// Tasks are all that may have prepared it.
	Tasks []host.Task `json:"-"`
}

func (Uninstall) Kind() Kind       { return "uninstall" }
func (Uninstall) Effects() Effects { return Effects{EffectWipe} }
func (Uninstall) Note() string     { return "uninstall" }

func (u Uninstall) Run(ctx context.Context, s Session) error {
	return inOrder(ctx, s.doing(u.proof), s.doing(u.wipe))
}

func (u Uninstall) proof(ctx context.Context, s Session) error { return s.Prove(ctx, u.Node) }

func (u Uninstall) wipe(ctx context.Context, s Session) error {
	return s.Uninstall(ctx, u.Tasks, s.Warn)
}
