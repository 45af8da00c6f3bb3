package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/report/summary"
)

func planSummaryCommand() *cobra.Command {
	var failOn []summary.Gate
	command := &cobra.Command{
		Use:   "plan-summary [FILE]",
		Short: "Summarise a plan as Markdown for a pull request",
		Long: "Summarise the output of `tofu show -json PLAN` as Markdown for a pull request.\n" +
			"Without FILE, or with -, it is read from standard input.\n\n" +
			"Exit codes: 0 summarised; 1 bad input; 2 bad usage; 3 summarised, and stopped by --fail-on.",
		Example: "  tofu show -json tfplan | " + program + " plan-summary --fail-on removal",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			s, err := readSummary(command, args)
			if err != nil {
				return err
			}
			if _, err := io.WriteString(command.OutOrStdout(), s.Markdown()); err != nil {
				return err
			}
			var stopped gateError
			for _, g := range collection.Unique(failOn) {
				stopped = append(stopped, s.Violations(g)...)
			}
			if len(stopped) > 0 {
				return stopped
			}
			return nil
		},
	}
	const usage = "exit with 3 if the plan has, or cannot rule out, any of these `GATE,...`: disruption, removal, unreachable"
	command.Flags().Func("fail-on", usage, func(value string) error {
		for name := range strings.SplitSeq(value, ",") {
			gate, err := summary.ParseGate(name)
			if err != nil {
				return err
			}
			failOn = append(failOn, gate)
		}
		return nil
	})
	completeFlag(command, "fail-on", "disruption", "removal", "unreachable")
	return command
}

func readSummary(command *cobra.Command, args []string) (*summary.Summary, error) {
	if len(args) == 1 {
		return readInput(command, args[0], summary.Read)
	}
	if isTerminal(command.InOrStdin()) {
		command.SetIn(strings.NewReader("")) // say what is wanted, rather than wait for it to be typed
	}
	return readInput(command, "-", summary.Read)
}

// gateError lists the reasons for which --fail-on stops a plan.
type gateError []string

func (e gateError) Error() string { return "stopped by --fail-on\n  " + strings.Join(e, "\n  ") }
