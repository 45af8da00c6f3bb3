package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/build"
)

const passwordVariable = "COSIGN_PASSWORD" //nolint:gosec // A name, not a secret.

func signCommand() *cobra.Command {
	var keyName, output string
	command := &cobra.Command{
		Use:   "sign FILE --key KEY",
		Short: "Sign a package with a cosign key, and print its path",
		Long: "Verify a package, sign it with a cosign key, and print its path. An earlier signature is replaced.\n" +
			"The key's password comes from " + passwordVariable + ", or is asked for.",
		Example:           "  cosign generate-key-pair\n  " + program + " package sign edge.tar.zst --key cosign.key",
		Args:              oneArgument("the path of a package"),
		ValidArgsFunction: firstThen(packageFiles()),
		RunE: func(command *cobra.Command, args []string) error {
			text, err := readPrivateKey(keyName)
			if err != nil {
				return err
			}
			key, err := bundle.ParsePrivateKey(text, func() ([]byte, error) { return askPassword(command) })
			if err != nil {
				return fmt.Errorf("reading --key: %w", err)
			}
			output = cmp.Or(output, args[0])
			if info, err := os.Stat(output); err == nil && info.IsDir() && output != args[0] {
				output = filepath.Join(output, filepath.Base(args[0]))
			}
			if err := whileWorking(command, "signing", func() error { return build.Sign(command.Context(), args[0], output, key) }); err != nil {
				return err
			}
			_, err = fmt.Fprintln(command.OutOrStdout(), output)
			return err
		},
	}
	command.Flags().StringVar(&keyName, "key", "", "the private `KEY`: a file, or env://VARIABLE")
	command.Flags().StringVarP(&output, "output", "o", "", "a file or directory to write to (default: in place)")
	return command
}

// readPrivateKey never quotes the name, which may be the key itself.
func readPrivateKey(name string) ([]byte, error) {
	variable, inEnvironment := strings.CutPrefix(name, "env://")
	switch {
	case name == "":
		return nil, errors.New("give the private key with --key; `cosign generate-key-pair` makes one")
	case inEnvironment && os.Getenv(variable) == "":
		return nil, errors.New("the variable that --key names is empty")
	case inEnvironment:
		return []byte(os.Getenv(variable)), nil
	case strings.Contains(name, "://"):
		return nil, errors.New("--key takes a file or env://VARIABLE, and no key in a key service")
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("reading the file that --key names: %w", errors.Unwrap(err))
	}
	return text, nil
}

func askPassword(command *cobra.Command) ([]byte, error) {
	if password, isSet := os.LookupEnv(passwordVariable); isSet {
		return []byte(password), nil
	}
	if !isTerminal(command.InOrStdin()) {
		return nil, errors.New("it is encrypted; set " + passwordVariable + ", to nothing if it has no password")
	}
	command.PrintErr("Password of the key: ")
	defer command.PrintErrln()
	return term.ReadPassword(int(command.InOrStdin().(*os.File).Fd()))
}
