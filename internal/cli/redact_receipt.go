package cli

import (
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
			r, err := readInput(command, args[0], receipt.Read)
			if err != nil {
				return err
			}
			return r.Redact(plan.Titles()).Encode(command.OutOrStdout())
		},
	}
}
