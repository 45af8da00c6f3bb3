package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"terraform-provider-cargoship/internal/bundle/source"
)

func pushCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "push FILE oci://REGISTRY/NAME[:TAG]",
		Short: "Publish a package to a registry, and print its reference",
		Long: "Verify a package, publish it to a registry, and print its reference by digest.\n" +
			"The tag is by default the package's version. Credentials come from Docker's configuration.",
		Example: "  " + program + " package push edge.tar.zst oci://registry.example.com/clusters/edge",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 || source.IsRemote(args[0]) {
				return errors.New("expected the path of a package, and an oci:// reference")
			}
			return nil
		},
		ValidArgsFunction: firstThen(packageFiles()),
		RunE: func(command *cobra.Command, args []string) error {
			client := source.Client{Transport: progressBars(command.ErrOrStderr())}
			p, err := openPackage(command, client, args[0], source.Options{Reverify: true})
			if err != nil {
				return err
			}
			pushed, err := client.Push(command.Context(), p, args[1])
			if err := errors.Join(err, p.Close()); err != nil {
				return err
			}
			if !p.Definition.Build.Signed {
				command.PrintErrln("warning: the package is not signed; `package sign` does that")
			}
			command.PrintErrln("pushed", pushed.Tagged)
			_, err = fmt.Fprintln(command.OutOrStdout(), pushed.Pinned)
			return err
		},
	}
}
