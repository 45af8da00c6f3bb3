package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/build"
	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/engine"
)

func createCommand() *cobra.Command {
	opts := build.Options{RegistryOverrides: map[string]string{}}
	command := &cobra.Command{
		Use:               "create DIR",
		Short:             "Build a package from DIR/distro.yaml, and print its path",
		Long:              "Build a package from DIR/distro.yaml, and print its path.\n\n" + credentialsHelp,
		Args:              oneArgument("the directory that holds distro.yaml"),
		ValidArgsFunction: firstThen(cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if opts.Client.Credentials, err = source.CredentialsFromEnvironment(); err != nil {
				return err
			}
			opts.Dir, opts.Progress = args[0], command.ErrOrStderr()
			opts.Check = func(p *bundle.Package) error {
				problems := engine.CheckPackage(p)
				for _, w := range problems.Warnings() {
					fmt.Fprintln(opts.Progress, "warning:", w)
				}
				return problems.Err()
			}
			opts.Client.Transport = progressBars(command.ErrOrStderr())
			path, err := build.Create(command.Context(), opts)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(command.OutOrStdout(), path)
			return err
		},
	}
	flags := command.Flags()
	flags.StringVarP(&opts.Output, "output", "o", ".", "a directory, or a file ending in .tar.zst or .tar")
	flags.StringSliceVar(&opts.Architectures, "arch", nil, "architectures to build for (default: those in distro.yaml, else this machine's)")
	flags.BoolVar(&opts.SkipActions, "skip-actions", false, "leave spec.actions out, having run them yourself")
	flags.BoolVar(&opts.TrustDownloads, "trust-downloads", false, "take downloads that have no checksum, and print the shasum of each")
	flags.Func("registry-override", "pull images through a mirror, given as `PREFIX=REPLACEMENT`; may be repeated", func(value string) error {
		prefix, replacement, _ := strings.Cut(value, "=")
		if prefix == "" || replacement == "" || strings.Contains(value, "://") {
			return errors.New("write it as PREFIX=REPLACEMENT with no scheme, such as docker.io=mirror.example.com/hub")
		}
		opts.RegistryOverrides[prefix] = replacement
		return nil
	})
	completeFlag(command, "arch", bundle.KnownArchitectures...)
	return command
}
