package selinux

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/problem"
)

var filecon = regexp.MustCompile(`\(\s*filecon\s+"(/[^"]*)"`)

func patternsOf(m bundle.SELinuxModule) []string {
	return collection.Map(filecon.FindAllStringSubmatch(m.CIL, -1), func(match []string) string { return match[1] })
}

func installs(policy bundle.SELinux, id string) bool {
	return slices.ContainsFunc(policy.Modules, func(m bundle.SELinuxModule) bool { return moduleID(m) == id })
}

// splitID returns a module's priority, as semodule takes it, and its name.
func splitID(id string) (priority, name string) {
	priority, name, _ = strings.Cut(id, "/")
	return strings.TrimLeft(priority, "0"), name
}

// stageModules sends the modules that differ, has copies made of those of the
// site's that they replace, and returns semodule's arguments.
func (c *change) stageModules(ctx context.Context) ([]string, error) {
	var args []string
	for _, m := range c.want.Modules {
		id := moduleID(m)
		priority, _ := splitID(id)
		held, ours := c.ledger.Modules[id]
		stored, present := c.store.modules[id]
		if !ours {
			held.WasDisabled = c.store.disabled[m.Name]
		}
		if !ours && present && !installs(c.store.cli, id) {
			kept, err := c.Output(ctx, "keep_module", priority, m.Name)
			if err != nil {
				return nil, fmt.Errorf("keeping a copy of the host's module %s: %w", m.Name, err)
			}
			held.Before = strings.TrimSpace(string(kept))
		}
		if held.Source != digest.Sum(m.CIL) || held.Stored != stored {
			// semodule names a module after its file.
			file := "new/" + id + ".cil"
			if err := c.Feed(ctx, []byte(m.CIL), "save_held", file); err != nil {
				return nil, err
			}
			args = append(args, "-X", priority, "-i", file)
			c.ledger.Relabel = slices.Concat(c.ledger.Relabel, held.Patterns, patternsOf(m))
		}
		if c.store.disabled[m.Name] {
			args = append(args, "-e", m.Name)
		}
		c.ledger.Modules[id] = held
	}
	return append(args, c.dropModules()...), nil
}

// dropModules returns semodule's arguments for the modules that are no longer wanted.
func (c *change) dropModules() []string {
	var args []string
	for _, id := range slices.Sorted(maps.Keys(c.ledger.Modules)) {
		if installs(c.want, id) {
			continue
		}
		held := c.ledger.Modules[id]
		priority, name := splitID(id)
		c.ledger.Relabel = append(c.ledger.Relabel, held.Patterns...)
		if held.Before != "" {
			args = append(args, "-X", priority, "-i", held.Before)
		} else if _, present := c.store.modules[id]; present {
			args = append(args, "-X", priority, "-r", name)
		}
		// A name is disabled at every priority at once.
		if i := slices.IndexFunc(c.want.Modules, func(m bundle.SELinuxModule) bool { return m.Name == name }); held.WasDisabled && i >= 0 {
			heir := c.ledger.Modules[moduleID(c.want.Modules[i])]
			heir.WasDisabled = true
			c.ledger.Modules[moduleID(c.want.Modules[i])] = heir
		} else if held.WasDisabled && (held.Before != "" || len(c.namesakes(name)) > 0) {
			args = append(args, "-d", name)
		}
	}
	return args
}

// namesakes lists the IDs of the site's own modules of a name.
func (c *change) namesakes(name string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.store.modules)), func(id string) bool {
		_, ours := c.ledger.Modules[id]
		return ours || !strings.HasSuffix(id, "/"+name)
	})
}

// noteModules brings the ledger in line with a store that has the wanted modules.
func (c *change) noteModules() {
	maps.DeleteFunc(c.ledger.Modules, func(id string, _ heldModule) bool { return !installs(c.want, id) })
	for _, m := range c.want.Modules {
		id := moduleID(m)
		held := c.ledger.Modules[id]
		held.Source, held.Stored, held.Patterns = digest.Sum(m.CIL), c.store.modules[id], patternsOf(m)
		c.ledger.Modules[id] = held
		if others := c.namesakes(m.Name); len(others) > 0 && slices.Max(others) > id {
			priority, _ := splitID(slices.Max(others))
			c.Warn(problem.SELinuxModuleOverridden.New("its own module %s, at priority %s, is in force and the package's is not.", m.Name, priority))
		}
	}
}
