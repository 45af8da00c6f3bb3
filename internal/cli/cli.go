// Package cli holds the subcommands of the provider's binary.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"terraform-provider-cargoship/internal/redact"
)

const program = "terraform-provider-cargoship"

// Exit codes other than success.
const (
	exitFailed = 1
	exitUsage  = 2
	exitGated  = 3
)

// Run carries out the command in args, which leaves out the program's name,
// and returns the exit code. Results go to stdout, and all else to stderr.
func Run(ctx context.Context, version string, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := group(program, "Tools for the cargoship provider, which OpenTofu or Terraform starts by itself",
		group("package", "Build, sign, publish and examine packages", initCommand(), createCommand(), signCommand(), pushCommand(), inspectCommand()),
		group("backup", "Take, list and check backups", backupCreateCommand(), backupListCommand(), backupVerifyCommand()),
		planSummaryCommand(),
		redactReceiptCommand(),
		versionCommand(version),
	)
	root.Version = version
	root.SetVersionTemplate(program + " {{.Version}}\n")
	root.SilenceErrors, root.SilenceUsage = true, true
	// Given nil, cobra would read the process's own arguments.
	root.SetArgs(append([]string{}, args...))
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	// Cobra gets this far only with a command, flags and arguments that it accepts.
	understood := false
	root.PersistentPreRun = func(*cobra.Command, []string) { understood = true }

	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case understood:
		_, _ = fmt.Fprintf(stderr, "Error: %v\n", err)
		if errors.As(err, new(gateError)) {
			return exitGated
		}
		return exitFailed
	}
	_, _ = fmt.Fprintf(stderr, "Error: %v\nRun '%s --help' for usage.\n", redact.URLs(err.Error()), command.CommandPath())
	return exitUsage
}

// group can run, because cobra answers an unknown word after a command that
// cannot with help and success.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(commands...)
	return command
}

func versionCommand(version string) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(command.OutOrStdout(), program, version)
			return err
		},
	}
}

func oneArgument(what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("expected one argument, %s, and got %d", what, len(args))
		}
		return nil
	}
}

// readInput reads a file, or standard input if its name is -.
func readInput[T any](command *cobra.Command, name string, read func(io.Reader) (T, error)) (value T, err error) {
	input := command.InOrStdin()
	if name == "-" {
		name = "standard input"
	} else {
		file, err := os.Open(name)
		if err != nil {
			return value, err
		}
		defer file.Close()
		input = file
	}
	if value, err = read(input); err != nil {
		return value, fmt.Errorf("reading %s: %w", name, err)
	}
	return value, nil
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
