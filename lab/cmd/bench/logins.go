//go:build linux

package main

import (
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// measureLogins counts from each host's sshd log what one plan costs it.
func (w *workspace) measureLogins() error {
	everywhere := func(do func(host string) error) error {
		var group errgroup.Group
		group.SetLimit(4)
		for host := range w.lab.Hosts {
			group.Go(func() error { return do(host) })
		}
		return group.Wait()
	}
	if err := everywhere(func(host string) error { return w.lab.CountLogins(w.ctx, host) }); err != nil {
		return err
	}
	if err := w.emptyPlan()(); err != nil {
		return err
	}
	var (
		mu                    sync.Mutex
		connections, commands []int
	)
	err := everywhere(func(host string) error {
		logins, err := w.lab.Logins(w.ctx, host)
		mu.Lock()
		defer mu.Unlock()
		connections, commands = append(connections, logins.Connections), append(commands, logins.Commands)
		return err
	})
	if err != nil {
		return err
	}
	for _, count := range []struct {
		what    string
		perHost []int
	}{{"Connections", connections}, {"Commands", commands}} {
		w.add(count.what+" per host in a plan", float64(slices.Max(count.perHost)), target{must: 1, aim: 1, unit: "%.0f"},
			"the most of %d hosts; the least is %d", len(count.perHost), slices.Min(count.perHost))
	}
	return nil
}
