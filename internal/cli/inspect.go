package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"terraform-provider-cargoship/internal/bundle"
)

func inspectCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "inspect SOURCE",
		Short: "Verify a package, and show what it holds",
		Args:  oneArgument("the path of a package"),
		RunE: func(command *cobra.Command, args []string) error {
			p, err := bundle.Open(command.Context(), args[0], bundle.Options{Reverify: true})
			if err != nil {
				return err
			}
			return errors.Join(describe(command.OutOrStdout(), p), p.Close())
		},
	}
}

func describe(w io.Writer, p *bundle.Package) error {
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
	if p.Definition.Build.Signed {
		field("Signature", "not checked")
	}
	field("Unsupported", strings.Join(p.Unsupported(), ", "))

	list := func(title string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(&text, "\n%s:\n  %s\n", title, strings.Join(lines, "\n  "))
		}
	}
	list("Files", fileLines(p.Definition.Spec.Config.Files, false))
	list("Engine files", fileLines(p.Definition.Spec.Config.OS.Files, true))
	list("Images", p.Images)
	list("Manifests", p.Manifests)

	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(table, text.String())
	return errors.Join(err, table.Flush())
}

func fileLines(files []bundle.FileSpec, byMethod bool) []string {
	var lines []string
	for _, f := range files {
		hosts := slices.Clone(f.Selector.Arch)
		if f.Selector.Profile != "" {
			hosts = append(hosts, f.Selector.Profile)
		}
		switch {
		case byMethod && f.Selector.Package == "":
			hosts = []string{"no host"}
		case byMethod:
			hosts = append(hosts, string(f.Selector.Package))
		case len(hosts) == 0:
			hosts = []string{"all hosts"}
		}
		lines = append(lines, f.Target+"\t"+strings.Join(hosts, ", "))
	}
	return lines
}
