package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"terraform-provider-cargoship/lab"
)

type upOptions struct {
	hosts    lab.Options
	distros  []string
	packages []string
	tools    []string
	workDir  string
}

// description is what `lab up` prints.
type description struct {
	*lab.Lab
	// Packages holds paths by distro, then by age.
	Packages map[string]map[string]string `json:"packages"`
	Env      environment                  `json:"env"`
}

type environment struct {
	Path      string `json:"PATH"`
	CLIConfig string `json:"TF_CLI_CONFIG_FILE"`
}

func upCommand() *cobra.Command {
	var opts upOptions
	cmd := &cobra.Command{
		Use:   "up NAME",
		Short: "Boot bare hosts and a load balancer, and describe them in JSON",
		Args:  arguments(1, false),
		RunE:  func(cmd *cobra.Command, args []string) error { return up(cmd.Context(), args[0], opts) },
	}
	flags := cmd.Flags()
	flags.IntVar(&opts.hosts.Controllers, "controllers", 1, "hosts named c1, c2...")
	flags.IntVar(&opts.hosts.Workers, "workers", 1, "hosts named w1, w2...")
	flags.BoolVar(&opts.hosts.SecondNetwork, "second-network", false, "give each host a private_address, the only one at which other hosts reach it")
	flags.StringVar((*string)(&opts.hosts.Family), "ip-family", string(lab.IPv4), "ipv4, dual or ipv6")
	flags.StringSliceVar(&opts.distros, "distros", lab.Distros(), "engines to have packages of")
	flags.StringSliceVar(&opts.packages, "packages", []string{"old", "new"}, "packages to have ready")
	flags.StringSliceVar(&opts.tools, "tools", []string{"tofu", "terraform", "kubectl"}, "tools to put on PATH")
	flags.StringVar(&opts.workDir, "write-to", "", "also write lab.auto.tfvars and lab.env into this `directory`")
	return cmd
}

func up(ctx context.Context, name string, opts upOptions) (err error) {
	if err := lab.Supported(); err != nil {
		return err
	}
	var d description
	defer func() {
		if err != nil && d.Lab != nil {
			err = errors.Join(err, d.Down(ctx))
		}
	}()

	// On first use each of these takes a minute or more.
	g, groupCtx := errgroup.WithContext(ctx)
	g.Go(func() (err error) {
		d.Lab, err = lab.Up(groupCtx, name, opts.hosts)
		return err
	})
	g.Go(func() error {
		dir, err := lab.Tools(groupCtx, opts.tools...)
		d.Env.Path = dir + string(os.PathListSeparator) + os.Getenv("PATH")
		return err
	})
	g.Go(func() (err error) {
		d.Packages = map[string]map[string]string{}
		for _, distro := range opts.distros {
			d.Packages[distro] = map[string]string{}
			for _, age := range opts.packages {
				if d.Packages[distro][age], err = lab.Package(groupCtx, distro, age); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err := g.Wait(); err != nil {
		return err
	}

	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("locating the provider: %w", err)
	}
	if d.Env.CLIConfig, err = d.CLIConfig(filepath.Join(filepath.Dir(self), "terraform-provider-cargoship")); err != nil {
		return err
	}
	if opts.workDir != "" {
		if err := d.writeTo(opts.workDir, opts.distros, opts.packages); err != nil {
			return fmt.Errorf("writing the lab's variables: %w", err)
		}
	}
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	return out.Encode(d)
}

// writeTo leaves the variables of examples/demo, with the first of the packages, and a file for a shell to source.
func (d description) writeTo(dir string, distros, packages []string) error {
	var vars strings.Builder
	if len(distros) > 0 && len(packages) > 0 {
		fmt.Fprintf(&vars, "package       = %q\n", d.Packages[distros[0]][packages[0]])
	}
	fmt.Fprintf(&vars, "key_path      = %q\nload_balancer = %q\nhosts = {\n", d.KeyPath, d.LoadBalancer)
	for _, name := range slices.Sorted(maps.Keys(d.Hosts)) {
		h, private := d.Hosts[name], ""
		if h.PrivateAddress != "" {
			private = fmt.Sprintf(", private_address = %q", h.PrivateAddress)
		}
		fmt.Fprintf(&vars, "  %s = { address = %q, role = %q%s }\n", name, h.Address, h.Role, private)
	}
	vars.WriteString("}\n")
	if err := os.WriteFile(filepath.Join(dir, "lab.auto.tfvars"), []byte(vars.String()), 0o644); err != nil {
		return err
	}
	env := fmt.Sprintf("export PATH=%s\nexport TF_CLI_CONFIG_FILE=%s\n",
		shellescape.Quote(d.Env.Path), shellescape.Quote(d.Env.CLIConfig))
	return os.WriteFile(filepath.Join(dir, "lab.env"), []byte(env), 0o644)
}
