package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/yamldoc"
)

const credentialsHelp = "Credentials for web servers come from " + source.CredentialsVariable + `, as JSON:
  {"files.example.com": {"username": "...", "password": "..."}}
An entry may have "token" or "query" instead. Those for registries come from Docker's configuration.`

func inspectCommand() *cobra.Command {
	var keyFile string
	command := &cobra.Command{
		Use:               "inspect SOURCE",
		Short:             "Verify a package, and show what it holds",
		Long:              "Verify a package, and show what it holds.\n\n" + credentialsHelp,
		Args:              oneArgument("the path, https:// URL or oci:// reference of a package"),
		ValidArgsFunction: firstThen(packageFiles()),
		RunE: func(command *cobra.Command, args []string) (err error) {
			opts := source.Options{Reverify: true}
			client := source.Client{Transport: progressBars(command.ErrOrStderr())}
			if client.Credentials, err = source.CredentialsFromEnvironment(); err != nil {
				return err
			}
			if command.Flags().Changed("public-key") {
				if opts.PublicKey, err = readPublicKey(keyFile); err != nil {
					return fmt.Errorf("reading --public-key: %w", err)
				}
			}
			p, err := openPackage(command, client, args[0], opts)
			if err != nil {
				return err
			}
			if p.Stale != "" {
				command.PrintErrln("warning:", p.Stale)
			}
			return errors.Join(describe(command.OutOrStdout(), p, opts.PublicKey != ""), p.Close())
		},
	}
	command.Flags().StringVar(&keyFile, "public-key", "", "require a signature by the cosign public key in `FILE`")
	return command
}

// openPackage shows that it is at work, unless a download's bar does.
func openPackage(command *cobra.Command, client source.Client, from string, opts source.Options) (p *bundle.Package, err error) {
	if source.IsRemote(from) {
		return client.Open(command.Context(), from, opts)
	}
	err = whileWorking(command, "verifying", func() error {
		p, err = client.Open(command.Context(), from, opts)
		return err
	})
	return p, err
}

// readPublicKey refuses an empty file, which would turn the check off.
func readPublicKey(name string) (string, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return "", err
	}
	return string(data), bundle.ValidatePublicKey(string(data))
}

func describe(w io.Writer, p *bundle.Package, signatureVerified bool) error {
	var text strings.Builder
	field := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&text, "%s:\t%s\n", name, strings.Join(strings.Fields(value), " "))
		}
	}
	field("Name", p.Name)
	field("Version", p.Version)
	field("Description", p.Definition.Metadata.Description)
	field("Engine", p.Distro+" "+p.EngineVersion)
	field("Architectures", strings.Join(p.Architectures, ", "))
	field("Digest", p.Digest)
	field("Checksums", "verified")
	if signatureVerified {
		field("Signature", "verified")
	} else if p.Definition.Build.Signed {
		field("Signature", "not checked; give --public-key")
	}

	list := func(title string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(&text, "\n%s:\n  %s\n", title, strings.Join(lines, "\n  "))
		}
	}
	list("Files", fileLines(p.Definition.Spec.Config.Files, false))
	list("Engine files", fileLines(p.Definition.Spec.Config.OS.Files, true))
	list("Images", p.Images)
	list("Manifests", p.Manifests)
	list("Charts", collection.Map(p.Definition.Spec.Config.Charts, chartLine))

	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(table, text.String())
	return errors.Join(err, table.Flush(), describeValues(w, p.DefaultValues()))
}

func describeValues(w io.Writer, defaults yamldoc.Map) error {
	if len(defaults) == 0 {
		return nil
	}
	lines, err := yamldoc.Fragment(defaults)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "\nDefault values:\n  %s\n", strings.ReplaceAll(lines, "\n", "\n  "))
	return err
}

func chartLine(c bundle.Chart) string {
	return strings.TrimSpace(c.Name+" "+c.Version) + condition(c.When)
}

func condition(when string) string {
	if when == "" {
		return ""
	}
	return ", when " + when
}

func fileLines(files []bundle.FileSpec, byMethod bool) []string {
	var lines []string
	for _, f := range files {
		hosts := slices.Clone(f.Selector.Arch)
		if f.Selector.Profile != "" {
			hosts = append(hosts, string(f.Selector.Profile))
		}
		switch {
		case byMethod && f.Selector.Package == "":
			hosts = []string{"no host"}
		case byMethod:
			hosts = append(hosts, string(f.Selector.Package))
		case len(hosts) == 0:
			hosts = []string{"all hosts"}
		}
		lines = append(lines, f.Target+"\t"+strings.Join(hosts, ", ")+condition(f.Selector.When))
	}
	return lines
}
