package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"terraform-provider-cargoship/internal/plan"
	"terraform-provider-cargoship/internal/report/receipt"
)

func redactReceiptCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "redact-receipt FILE",
		Short:   "Print a run's receipt without what names your hosts, cluster or people",
		Example: "  " + program + " redact-receipt receipts/create.json > public.json",
		Args:    oneArgument("a receipt of this provider or the cargoship CLI, or - for standard input"),
		RunE: func(command *cobra.Command, args []string) error {
			name, in := "standard input", command.InOrStdin()
			if args[0] != "-" {
				file, err := os.Open(args[0])
				if err != nil {
					return err
				}
				defer file.Close()
				name, in = args[0], file
			}
			r, err := receipt.Read(in)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			return r.Redact(plan.Titles()).Encode(command.OutOrStdout())
		},
	}
}
