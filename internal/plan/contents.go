package plan

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"terraform-provider-cargoship/internal/distro"
)

// Opener gives a run the content of the hosts' files, which steps only name.
func (f *Fleet) Opener() func(ctx context.Context, host, path string) (io.ReadCloser, error) {
	hosts, pkg := f.Hosts.byKey(), f.Package
	return func(ctx context.Context, host, path string) (io.ReadCloser, error) {
		files := hosts[host].Want.Files
		switch i := slices.IndexFunc(files, func(f distro.File) bool { return f.Path == path }); {
		case i < 0:
			return nil, fmt.Errorf("%s is none of its files", path)
		case files[i].Packaged != nil:
			return pkg.Content(ctx, *files[i].Packaged)
		default:
			return io.NopCloser(bytes.NewReader(files[i].Content)), nil
		}
	}
}
