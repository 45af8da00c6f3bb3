// Command lab boots and drives throwaway Linux hosts for trying the provider.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"terraform-provider-cargoship/lab"
)

func main() {
	os.Exit(run())
}

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	status := 0
	root := &cobra.Command{
		Use:               "lab",
		Short:             "Throwaway Linux hosts with systemd and SSH, on this machine",
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.AddCommand(
		upCommand(),
		execCommand(&status),
		hostCommand("stop", "Cut a host's power", (*lab.Lab).Stop),
		hostCommand("start", "Power a host on", (*lab.Lab).Start),
		hostCommand("rebuild", "Replace a host with a fresh machine at the same address", (*lab.Lab).Rebuild),
		downCommand(),
		prepareCommand(),
		toolsCommand(),
		packageCommand(),
	)
	if err := root.ExecuteContext(ctx); err != nil {
		if ctx.Err() != nil {
			err = fmt.Errorf("interrupted: %w", err)
		}
		fmt.Fprintln(os.Stderr, "lab:", err)
		return 1
	}
	return status
}

// arguments accepts n arguments, or more when the last repeats, and answers anything else with the usage line.
func arguments(n int, repeats bool) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < n || len(args) > n && !repeats {
			return fmt.Errorf("usage: lab %s", cmd.Use)
		}
		return nil
	}
}

func open(name string) (*lab.Lab, error) {
	if err := lab.Supported(); err != nil {
		return nil, err
	}
	return lab.Open(name)
}

func execCommand(status *int) *cobra.Command {
	return &cobra.Command{
		Use:   "exec NAME HOST -- COMMAND...",
		Short: "Run a command as root on a host, without SSH",
		Args:  arguments(3, true),
		RunE: func(cmd *cobra.Command, args []string) error {
			l, err := open(args[0])
			if err != nil {
				return err
			}
			process, err := l.Command(cmd.Context(), args[1], args[2:]...)
			if err != nil {
				return err
			}
			process.Stdin, process.Stdout, process.Stderr = os.Stdin, os.Stdout, os.Stderr
			err = process.Run()
			if exit, ok := errors.AsType[*exec.ExitError](err); ok {
				*status = exit.ExitCode()
				return nil
			}
			return err
		},
	}
}

func hostCommand(name, short string, action func(*lab.Lab, context.Context, string) error) *cobra.Command {
	return &cobra.Command{
		Use:   name + " NAME HOST",
		Short: short,
		Args:  arguments(2, false),
		RunE: func(cmd *cobra.Command, args []string) error {
			l, err := open(args[0])
			if err != nil {
				return err
			}
			return action(l, cmd.Context(), args[1])
		},
	}
}

func downCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "down NAME",
		Short: "Remove a lab, also after a crash",
		Args:  arguments(1, false),
		RunE:  func(cmd *cobra.Command, args []string) error { return lab.Down(cmd.Context(), args[0]) },
	}
}

func prepareCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "prepare",
		Short: "Fetch and build now what a lab would on first use",
		Args:  arguments(0, false),
		RunE:  func(cmd *cobra.Command, _ []string) error { return lab.Prepare(cmd.Context()) },
	}
}

func toolsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "tools TOOL...",
		Short: "Print a directory that holds the named tools, fetching them if need be",
		Long: "Print a directory that holds any of: " + strings.Join(lab.ToolNames(), ", ") + ".\n\n" +
			"Each is a suitable copy on PATH, else conda-forge's if micromamba is on PATH, else its project's own\n" +
			"download, checked against the published SHA-256. For shellcheck, the last is Debian's package.",
		Args: arguments(1, true),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := lab.Tools(cmd.Context(), args...)
			if err == nil {
				fmt.Println(dir)
			}
			return err
		},
	}
}

func packageCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "package upstream|k3s|rke2 old|new",
		Short: "Print the path of an offline Kubernetes package",
		Args:  arguments(2, false),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := lab.Package(cmd.Context(), args[0], args[1])
			if err == nil {
				fmt.Println(path)
			}
			return err
		},
	}
}
