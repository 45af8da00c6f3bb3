package step

import (
	"context"

	"terraform-provider-cargoship/internal/host"
)

// Images gives a joined host a package's new images before any DaemonSet moves to them.
type Images struct {
	Target
	Archives []host.File
	// Placed is set when a later step installs the archives. A host that holds its version gets only their content.
	Placed bool
}

func (Images) Kind() Kind       { return "images" }
func (Images) Traits() Traits   { return Traits{Local: true} }
func (Images) Effects() Effects { return nil }
func (i Images) Note() string   { return "load " + count(len(i.Archives), "image") }

func (i Images) Run(ctx context.Context, s Session) error {
	return s.PreloadImages(ctx, i.Archives, i.Placed)
}
