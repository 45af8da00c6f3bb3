package cli

import (
	"errors"
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"terraform-provider-cargoship/internal/scaffold"
)

func initCommand() *cobra.Command {
	opts := scaffold.Options{Dir: "."}
	command := &cobra.Command{
		Use:   "init DISTRO VERSION [DIR]",
		Short: "Write a distro.yaml for an official release of k3s, rke2 or upstream (kubeadm)",
		Example: "  " + program + " package init k3s v1.35.3+k3s1 edge\n" +
			"  " + program + " package create edge",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 && len(args) != 3 {
				return fmt.Errorf("expected a distro, a version and perhaps a directory, and got %d arguments", len(args))
			}
			return nil
		},
		ValidArgsFunction: firstThen(oneOf("k3s", "rke2", "upstream"), cobra.NoFileCompletions, cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)),
		RunE: func(command *cobra.Command, args []string) error {
			opts.Distro, opts.Version = args[0], args[1]
			if len(args) == 3 {
				opts.Dir = args[2]
			}
			if len(opts.Architectures) == 0 {
				return errors.New("--arch is empty; give amd64, arm64 or both")
			}
			written, err := scaffold.Init(opts)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(command.OutOrStdout(), strings.Join(written, "\n"))
			command.PrintErrf("Build it for %s hosts with: %s package create %s\n", strings.Join(opts.Architectures, " and "), program, shellescape.Quote(opts.Dir))
			return err
		},
	}
	command.Flags().StringSliceVar(&opts.Architectures, "arch", []string{"amd64"}, "the hosts' architectures: amd64, arm64 or both")
	completeFlag(command, "arch", "amd64", "arm64")
	return command
}
