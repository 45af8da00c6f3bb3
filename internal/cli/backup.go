package cli

import (
	"errors"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"terraform-provider-cargoship/internal/backup"
	"terraform-provider-cargoship/internal/bom"
	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/engine"
	"terraform-provider-cargoship/internal/importer"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/sshconfig"
)

const (
	placeHelp = "A place is a directory, or s3://bucket/prefix with the usual AWS credentials and, for another server, ?endpoint=URL."
	// sudoVariable keeps a password out of the command line.
	sudoVariable = "CARGOSHIP_SUDO_PASSWORD"
)

func backupCreateCommand() *cobra.Command {
	var (
		to                  cluster.Backup
		keyPath, configFile string
		openSSH             bool
	)
	command := &cobra.Command{
		Use:   "create ssh://[USER@]CONTROLLER[:PORT] --to PLACE --recipient KEY",
		Short: "Take a backup, and print where it went",
		Long: "Take a backup through one controller, and print where it went. It needs no state.\n\n" + placeHelp +
			"\nA password for sudo comes from " + sudoVariable + ".",
		Args: oneArgument("a controller, as ssh://[user@]address[:port]"),
		RunE: func(command *cobra.Command, args []string) error {
			controller, err := importer.ParseController(args[0])
			if err != nil {
				return err
			}
			if err := checkBackup(command, to); err != nil {
				return err
			}
			target := remote.Target{Endpoint: controller}
			if target.KeyPath = keyPath; openSSH {
				target.Transport = remote.OpenSSH
			}
			e := engine.Engine{SSH: remote.Options{Config: sshconfig.Open(configFile), SudoPassword: os.Getenv(sudoVariable)}}
			var location string
			err = whileWorking(command, "backing up", func() (err error) {
				location, err = e.BackUp(command.Context(), target, to)
				return err
			})
			if location != "" {
				fmt.Fprintln(command.OutOrStdout(), location)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", controller.Address, err)
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&to.To, "to", "", "the `PLACE` to write it to")
	flags.StringArrayVar(&to.Recipients, "recipient", nil, "an age public `KEY` that can open it; may be repeated")
	flags.IntVar(&to.Keep, "keep", 0, "delete all but the newest `N` of this cluster's backups there (default: delete none)")
	flags.StringVarP(&keyPath, "ssh-key", "i", "", "the private key `FILE` to log in with (default: the agent and the usual files)")
	flags.BoolVar(&openSSH, "openssh", false, "log in with the ssh program, which follows all of ssh_config")
	flags.StringVarP(&configFile, "ssh-config", "F", "", "the ssh_config `FILE`, or none (default: ~/.ssh/config)")
	return command
}

func checkBackup(command *cobra.Command, to cluster.Backup) error {
	switch {
	case to.To == "" || len(to.Recipients) == 0:
		return errors.New("give the place with --to, and an age public key with --recipient")
	case to.Keep < 0:
		return errors.New("--keep cannot be negative")
	}
	for _, recipient := range to.Recipients {
		if err := backup.CheckRecipient(recipient); err != nil {
			return fmt.Errorf("--recipient: %w", err)
		}
	}
	if err := backup.Reach(command.Context(), to.To); err != nil {
		return fmt.Errorf("--to: %w", err)
	}
	return nil
}

func backupListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list PLACE",
		Short: "List backups, newest first",
		Long:  "List backups, newest first: the path or URL, when it was taken, the cluster and the size.\n\n" + placeHelp,
		Args:  oneArgument("a directory or an s3:// URL"),
		RunE: func(command *cobra.Command, args []string) error {
			entries, err := backup.List(command.Context(), args[0])
			if err != nil {
				return err
			}
			table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, e := range entries {
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", e.Location, e.Taken.Format(time.RFC3339), e.Cluster, humanize.Bytes(uint64(e.Size)))
			}
			return table.Flush()
		},
	}
}

func backupVerifyCommand() *cobra.Command {
	var identityFile string
	command := &cobra.Command{
		Use:   "verify BACKUP",
		Short: "Open a backup, check it whole, and say what it is of",
		Args:  oneArgument("a backup's path or URL"),
		RunE: func(command *cobra.Command, args []string) error {
			identity := os.Getenv(backup.IdentityVariable)
			if identityFile != "" {
				text, err := os.ReadFile(identityFile)
				if err != nil {
					return fmt.Errorf("reading the file that --identity names: %w", errors.Unwrap(err)) // the name may be a key itself
				}
				identity = string(bom.Decode(text))
			}
			var d *backup.Description
			err := whileWorking(command, "verifying", func() (err error) {
				d, err = backup.Inspect(command.Context(), args[0], identity, true)
				return err
			})
			if err != nil {
				return fmt.Errorf("%s: %w", cluster.Restore{From: args[0]}.Name(), err)
			}
			table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
			fmt.Fprintf(table, "Cluster:\t%s\nUID:\t%s\nEngine:\t%s %s\nTaken:\t%s (%s)\nContent:\tverified\n\nNodes:\n",
				d.Cluster, d.UID, d.Distro, d.Version, d.Taken.Format(time.RFC3339), humanize.Time(d.Taken))
			for _, n := range d.Nodes {
				fmt.Fprintf(table, "  %s\t%s\t%s\n", n.Name, n.Role, n.Address)
			}
			return table.Flush()
		},
	}
	command.Flags().StringVar(&identityFile, "identity", "", "the `FILE` that age-keygen wrote (default: the text in "+backup.IdentityVariable+")")
	return command
}
