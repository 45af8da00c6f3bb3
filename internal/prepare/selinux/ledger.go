package selinux

import (
	"maps"
	"slices"

	"terraform-provider-cargoship/internal/bundle"
)

// ledger is all that we may have changed in a store, with what was there before.
type ledger struct {
	Modules  map[string]heldModule  `json:"modules"`
	Booleans map[string]heldBoolean `json:"booleans"`
	Contexts []heldContext          `json:"contexts"`
	// Relabel has the patterns whose files are yet to be relabelled.
	Relabel []string `json:"relabel,omitempty"`
}

type heldModule struct {
	// Before is our copy of the site's module, if it had one.
	Before      string `json:"before,omitempty"`
	WasDisabled bool   `json:"wasDisabled,omitempty"`
	// Source and Stored are checksums of the module, as given and in the store.
	Source string `json:"source,omitempty"`
	Stored string `json:"stored,omitempty"`
	// Patterns are those of its own file contexts.
	Patterns []string `json:"patterns,omitempty"`
}

type heldBoolean struct {
	// Before is nil if it had no local setting, and Live if SELinux was disabled.
	Before *bool `json:"before,omitempty"`
	Live   *bool `json:"live,omitempty"`
}

type heldContext struct {
	contextKey
	Before *fileContext `json:"before,omitempty"`
}

func lookup(booleans map[string]bool, name string) *bool {
	if value, ok := booleans[name]; ok {
		return &value
	}
	return nil
}

// hold notes what s has for each wanted boolean and context that is not yet ours.
func (l *ledger) hold(s store, want bundle.SELinux) {
	for name := range s.named(want.Booleans) {
		if _, held := l.Booleans[name]; held {
			continue
		}
		l.Booleans[name] = heldBoolean{lookup(s.booleans, name), lookup(s.live, name)}
		if earlier := lookup(s.named(s.cli.Booleans), name); earlier != nil {
			l.Booleans[name] = heldBoolean{Before: earlier}
		}
	}
	for _, c := range want.FileContexts {
		held := heldContext{contextKey: keyOf(c)}
		if slices.ContainsFunc(l.Contexts, func(h heldContext) bool { return h.contextKey == held.contextKey }) {
			continue
		}
		if i := s.index(held.contextKey); i >= 0 && !lists(s.cli, held.contextKey) {
			held.Before = &s.contexts[i]
		}
		l.Contexts = append(l.Contexts, held)
	}
}

func lists(policy bundle.SELinux, key contextKey) bool {
	return slices.ContainsFunc(policy.FileContexts, func(c bundle.SELinuxContext) bool { return keyOf(c) == key })
}

// release forgets the booleans and contexts that are not wanted.
func (l *ledger) release(s store, want bundle.SELinux) {
	booleans := s.named(want.Booleans)
	maps.DeleteFunc(l.Booleans, func(name string, _ heldBoolean) bool { return lookup(booleans, name) == nil })
	l.Contexts = slices.DeleteFunc(l.Contexts, func(h heldContext) bool { return !lists(want, h.contextKey) })
}

// withdrawn returns the settings of s with the site's own in place of those of
// ours that are not wanted, and the values for the running policy.
func (l *ledger) withdrawn(s store, want bundle.SELinux) (to settings, live map[string]bool) {
	to, live = settings{maps.Clone(s.booleans), slices.Clone(s.contexts)}, maps.Clone(s.live)
	booleans := s.named(want.Booleans)
	for name, held := range l.Booleans {
		if _, wanted := booleans[name]; wanted {
			continue
		}
		delete(to.booleans, name)
		if held.Before != nil {
			to.booleans[name], live[name] = *held.Before, *held.Before
		}
		if held.Live != nil {
			live[name] = *held.Live
		}
	}
	for _, held := range l.Contexts {
		switch i := to.index(held.contextKey); {
		case lists(want, held.contextKey):
		case i >= 0 && held.Before != nil:
			to.contexts[i] = *held.Before
		case i >= 0:
			to.contexts = slices.Delete(to.contexts, i, i+1)
		case held.Before != nil:
			to.contexts = append(to.contexts, *held.Before)
		}
	}
	return to, live
}

// wanted returns the settings of s as they should be, and the values for the running policy.
func (l *ledger) wanted(s store, want bundle.SELinux) (to settings, live map[string]bool) {
	to, live = l.withdrawn(s, want)
	maps.Copy(to.booleans, s.named(want.Booleans))
	maps.Copy(live, s.named(want.Booleans))
	last := -1
	for _, c := range want.FileContexts {
		entry := fileContext{contextKey: keyOf(c), Type: c.Type}
		i := to.index(entry.contextKey)
		if i > last {
			to.contexts[i], last = entry, i
			continue
		} else if i >= 0 {
			to.contexts = slices.Delete(to.contexts, i, i+1)
		}
		to.contexts = append(to.contexts, entry)
		last = len(to.contexts) - 1
	}
	return to, live
}
