package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"terraform-provider-cargoship/internal/report/summary"
)

func planSummaryCommand() *cobra.Command {
	var failOn gates
	command := &cobra.Command{
		Use:   "plan-summary [FILE]",
		Short: "Summarise a plan as Markdown for a pull request",
		Long: "Summarise the output of `tofu show -json PLAN` as Markdown for a pull request.\n" +
			"Without FILE, or with -, it is read from standard input.\n\n" +
			"Exit codes: 0 summarised; 1 bad input; 2 bad usage; 3 summarised, and stopped by --fail-on.",
		Example: "  tofu show -json tfplan | " + program + " plan-summary --fail-on removal",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			s, err := readSummary(command.InOrStdin(), args)
			if err != nil {
				return err
			}
			if _, err := io.WriteString(command.OutOrStdout(), s.Markdown()); err != nil {
				return err
			}
			var stopped gateError
			for _, g := range failOn {
				stopped = append(stopped, s.Violations(g)...)
			}
			if len(stopped) > 0 {
				return stopped
			}
			return nil
		},
	}
	command.Flags().Var(&failOn, "fail-on", "exit with 3 if the plan has, or cannot rule out, any of these: disruption, removal, unreachable")
	return command
}

func readSummary(input io.Reader, args []string) (*summary.Summary, error) {
	name := "standard input"
	if len(args) == 1 && args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input, name = file, args[0]
	} else if file, ok := input.(*os.File); ok && len(args) == 0 && term.IsTerminal(int(file.Fd())) {
		input = strings.NewReader("") // say what is wanted, rather than wait for it to be typed
	}
	s, err := summary.Read(input)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	return s, nil
}

// gateError lists the reasons for which --fail-on stops a plan.
type gateError []string

func (e gateError) Error() string { return "stopped by --fail-on\n  " + strings.Join(e, "\n  ") }

// gates is the value of --fail-on, which can be repeated and takes commas.
type gates []summary.Gate

func (*gates) Type() string { return "GATE,..." }

func (g *gates) String() string { return strings.Trim(fmt.Sprint(*g), "[]") }

func (g *gates) Set(value string) error {
	for name := range strings.SplitSeq(value, ",") {
		gate, err := summary.ParseGate(name)
		if err != nil {
			return err
		}
		if !slices.Contains(*g, gate) {
			*g = append(*g, gate)
		}
	}
	return nil
}
