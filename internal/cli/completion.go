package cli

import "github.com/spf13/cobra"

func oneOf(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

func packageFiles() cobra.CompletionFunc {
	return cobra.FixedCompletions([]string{"zst", "tar"}, cobra.ShellCompDirectiveFilterFileExt)
}

// firstThen completes each argument in its own way, and offers nothing after the last.
func firstThen(ways ...cobra.CompletionFunc) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) >= len(ways) {
			return cobra.NoFileCompletions(command, args, typed)
		}
		return ways[len(args)](command, args, typed)
	}
}

func completeFlag(command *cobra.Command, name string, words ...string) {
	_ = command.RegisterFlagCompletionFunc(name, oneOf(words...)) // it fails only for a flag that is not there
}
