package lab

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// Prepare fills the cache with the hosts' image, the CLIs and every package.
func Prepare(ctx context.Context) error {
	if err := Supported(); err != nil {
		return err
	}
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() error {
		_, err := hostImage(ctx)
		return err
	})
	g.Go(func() error {
		_, err := Tools(ctx, "tofu", "terraform", "kubectl", "weed", "cosign2", "cosign3", "provider-helm", "provider-kubernetes")
		return err
	})
	for _, age := range []string{"old", "new"} {
		g.Go(func() error {
			for _, distro := range append(Distros(), Lean) {
				if _, err := Package(ctx, distro, age); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return g.Wait()
}
