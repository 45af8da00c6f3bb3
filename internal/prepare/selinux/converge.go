package selinux

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp/syntax"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/host"
)

// change is a run's work on one store.
type change struct {
	host.Session
	want   bundle.SELinux
	store  store
	ledger ledger
}

// policy is what a store is to have of ours.
type policy bundle.SELinux

// Apply gives a store what is wanted, and the site's own for all else that we changed.
func (p policy) Apply(ctx context.Context, s host.Session) error {
	c := &change{Session: s, want: bundle.SELinux(p)}
	if err := c.read(ctx); err != nil || !c.store.configured {
		return err
	}
	c.ledger = c.store.ledger
	for _, stage := range []func(context.Context) error{c.modules, c.settings, c.relabel, c.finish} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c *change) read(ctx context.Context) error {
	out, err := c.Output(ctx, "read_store")
	if err == nil {
		c.store, err = parseStore(string(out))
	}
	return err
}

func (c *change) save(ctx context.Context) error {
	slices.Sort(c.ledger.Relabel)
	c.ledger.Relabel = slices.Compact(c.ledger.Relabel)
	data, err := json.Marshal(c.ledger)
	if err != nil {
		return err
	}
	return c.Feed(ctx, data, "save_held", "ledger.json")
}

// modules installs and removes modules in one transaction. A module cannot take
// away a type or boolean that a setting names, so such settings go first, and
// come back if the transaction fails.
func (c *change) modules(ctx context.Context) error {
	held := maps.Clone(c.ledger.Modules)
	args, err := c.stageModules(ctx)
	if err != nil {
		return err
	}
	if len(args) > 0 {
		was, staying := c.store, c.want
		staying.FileContexts = slices.DeleteFunc(slices.Clone(c.want.FileContexts), func(f bundle.SELinuxContext) bool {
			i := was.index(keyOf(f))
			return i >= 0 && was.contexts[i].Type != f.Type
		})
		to, live := c.ledger.withdrawn(was, staying)
		if err := c.set(ctx, to, live); err != nil {
			return err
		}
		if err := c.Do(ctx, "change_modules", args...); err != nil {
			return errors.Join(fmt.Errorf("changing policy modules: %w", err), c.rollBack(ctx, was, held))
		}
		if err := c.read(ctx); err != nil {
			return err
		}
	}
	c.noteModules()
	return nil
}

// rollBack follows a failed semodule. The store is read again, since it may be
// only the connection that failed.
func (c *change) rollBack(ctx context.Context, was store, held map[string]heldModule) error {
	if err := c.read(ctx); err != nil || !maps.Equal(c.store.modules, was.modules) {
		return err
	}
	c.ledger.Modules = held
	return c.set(ctx, was.settings, was.live)
}

func (c *change) settings(ctx context.Context) error {
	c.ledger.hold(c.store, c.want)
	to, live := c.ledger.wanted(c.store, c.want)
	if err := c.set(ctx, to, live); err != nil {
		return err
	}
	c.ledger.release(c.store, c.want)
	return nil
}

// set saves the ledger, and then changes the store's settings in one transaction.
func (c *change) set(ctx context.Context, to settings, live map[string]bool) error {
	inPolicy, err := c.policyContexts(ctx, to)
	if err != nil {
		return err
	}
	script, patterns := commands(c.store.settings, to, inPolicy)
	c.ledger.Relabel = append(c.ledger.Relabel, patterns...)
	if err := c.save(ctx); err != nil {
		return err
	}
	if script != "" {
		if err := c.Feed(ctx, []byte(script), "change_settings"); err != nil {
			return fmt.Errorf("setting booleans and file contexts: %w", err)
		}
		if err := c.read(ctx); err != nil {
			return err
		}
	}
	// A reload keeps the running values, whatever the store says.
	var differing []string
	for _, name := range slices.Sorted(maps.Keys(live)) {
		if now, running := c.store.live[name]; running && now != live[name] {
			differing = append(differing, fmt.Sprintf("%s=%d", name, bit(live[name])))
			c.store.live[name] = live[name]
		}
	}
	if len(differing) == 0 {
		return nil
	}
	return c.Do(ctx, "setsebool", differing...)
}

// policyContexts finds which contexts of s the policy itself has an entry for.
func (c *change) policyContexts(ctx context.Context, s settings) (map[contextKey]bool, error) {
	patterns := collection.Map(s.contexts, func(f fileContext) string { return f.Pattern })
	found := map[contextKey]bool{}
	if len(patterns) == 0 {
		return found, nil
	}
	out, err := c.Output(ctx, "read_policy_contexts", patterns...)
	for line := range strings.Lines(string(out)) {
		if f, ok := parseContext(line); ok {
			found[f.contextKey] = true
		}
	}
	return found, err
}

// relabel gives existing files the labels that the store now has for them.
func (c *change) relabel(ctx context.Context) error {
	var args []string
	for _, pattern := range c.ledger.Relabel {
		args = append(args, stem(pattern), pattern)
	}
	if len(args) == 0 {
		return nil
	}
	if err := c.Do(ctx, "relabel", args...); err != nil {
		return fmt.Errorf("relabelling files: %w", err)
	}
	c.ledger.Relabel = nil
	return nil
}

// stem is how every path that matches a pattern begins, as far as can be told.
func stem(pattern string) string {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return "/"
	}
	for re.Op == syntax.OpConcat {
		re = re.Sub[0]
	}
	if re.Op != syntax.OpLiteral || re.Flags&syntax.FoldCase != 0 || !strings.HasPrefix(string(re.Rune), "/") {
		return "/"
	}
	// Without its last slash, a directory's hidden files are found too.
	return cmp.Or(strings.TrimRight(string(re.Rune), "/"), "/")
}

// finish tells the probe what to expect, in the store's own spelling.
func (c *change) finish(ctx context.Context) error {
	var expected []byte
	for _, m := range c.want.Modules {
		if c.store.modules[moduleID(m)] == "" {
			return fmt.Errorf("semodule did not keep the module %s", m.Name)
		}
		expected = fmt.Appendf(expected, "module %s %s\n", moduleID(m), c.store.modules[moduleID(m)])
	}
	booleans := c.store.named(c.want.Booleans)
	for _, name := range slices.Sorted(maps.Keys(booleans)) {
		expected = fmt.Appendf(expected, "boolean %s %d\n", name, bit(booleans[name]))
	}
	for _, f := range c.want.FileContexts {
		i := c.store.index(keyOf(f))
		if i < 0 {
			return fmt.Errorf("semanage did not keep the file context %s", f.Path)
		}
		expected = fmt.Appendf(expected, "context %s %s\n", f.Path, c.store.contexts[i].line)
	}
	if err := c.save(ctx); err != nil {
		return err
	}
	return c.Feed(ctx, expected, "finish_selinux")
}
