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
	return inOrder(ctx, u.proof(s), u.wipe(s))
}

func (u Uninstall) proof(s Session) func(context.Context) error {
	return func(ctx context.Context) error { return s.Prove(ctx, u.Node) }
}

func (u Uninstall) wipe(s Session) func(context.Context) error {
	return func(ctx context.Context) error { return s.Uninstall(ctx, u.Tasks, s.Warn) }
}
