package step

import (
	"context"
	"strings"
)

// Sync gives a joined host files that take no restart.
type Sync struct {
	Target
	// Install is nil when no file changes.
	*Install
	// FirstPackage is set when the package takes an adopted host's files over.
	FirstPackage bool
}

func (Sync) Kind() Kind        { return "sync" }
func (sy Sync) Traits() Traits { return Traits{Files: sy.files(), Gives: GivesFiles} }
func (Sync) Effects() Effects  { return Effects{EffectConfigure} }
func (sy Sync) Note() string   { return strings.Join(append(sy.reasons(), "no restart"), "; ") }

func (sy Sync) reasons() (notes words) {
	notes.add(sy.FirstPackage, "take over its files")
	sy.describe(&notes)
	return notes
}

func (sy Sync) Run(ctx context.Context, s Session) error { return sy.prepared(ctx, s).run(ctx, s) }
