//go:build linux

// Command bench measures the provider beside its baselines on lab hosts, and
// prints each figure with its target. It fails if one is missed.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"terraform-provider-cargoship/lab"
)

// A part is a group of measures that share their hosts.
type part struct {
	name  string
	hosts lab.Options
	run   func(*bench) error
}

func parts() []part {
	return []part{
		{"planner", lab.Options{}, measurePlanner},
		{"fleet", lab.Options{Controllers: 1, Workers: fleetSize - 1}, measureFleet},
		{"package", lab.Options{Controllers: 1}, measurePackage},
		{"spread", lab.Options{Controllers: 1, Workers: spreadHosts - 1}, measureSpread},
		{"create", lab.Options{Controllers: 3, Workers: 2}, measureCreate},
		{"recovery", lab.Options{Controllers: 3, Workers: 2}, measureRecovery},
		{"datastore", lab.Options{Controllers: 1}, measureDatastore},
		{"address", lab.Options{Controllers: 3}, measureAddress},
	}
}

// bench is what one part runs in.
type bench struct {
	*report
	ctx context.Context
	// lab and cliConfig are unset in a part without hosts.
	lab           *lab.Lab
	cliConfig     string
	dir, provider string
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	provider := flag.String("provider", "bin/terraform-provider-cargoship", "the binary to measure")
	keep := flag.Bool("keep", false, "leave the hosts and workspaces, for profiling")
	flag.IntVar(&rounds, "rounds", rounds, "the readings that a median is taken of")
	flag.Parse()
	chosen := parts()
	for _, name := range flag.Args() {
		if !slices.ContainsFunc(chosen, func(p part) bool { return p.name == name }) {
			return fmt.Errorf("there is no part %q: choose from planner, fleet, package, spread, create, recovery, datastore and address", name)
		}
	}
	chosen = slices.DeleteFunc(chosen, func(p part) bool { return flag.NArg() > 0 && !slices.Contains(flag.Args(), p.name) })

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var (
		r    report
		errs []error
	)
	for _, p := range chosen {
		if err := p.measure(ctx, &r, *provider, *keep); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", p.name, err))
		}
	}
	return errors.Join(append(errs, r.print(os.Stdout))...)
}

func (p part) measure(ctx context.Context, r *report, provider string, keep bool) (err error) {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	b := &bench{report: r, ctx: ctx, provider: provider}
	if p.hosts == (lab.Options{}) {
		return p.run(b)
	}
	name := fmt.Sprintf("bench-%s-%d", p.name, os.Getpid())
	say("booting %d hosts", p.hosts.Controllers+p.hosts.Workers)
	if b.lab, err = lab.Up(ctx, name, p.hosts); err != nil {
		return err
	}
	// Beside the lab's other files, since the temporary directory may be in memory.
	b.dir = filepath.Join(filepath.Dir(b.lab.KeyPath), "bench")
	defer func() {
		if keep {
			say("kept the lab %s and its workspaces in %s", name, b.dir)
		} else {
			err = errors.Join(err, b.lab.Down(ctx))
		}
	}()
	if b.cliConfig, err = b.lab.CLIConfig(provider); err != nil {
		return err
	}
	if err := os.Mkdir(b.dir, 0o700); err != nil {
		return err
	}
	return p.run(b)
}

func say(format string, args ...any) { fmt.Fprintf(os.Stderr, "bench: "+format+"\n", args...) }
