package prepare

import (
	"context"
	_ "embed"
	"maps"
	"slices"
	"strings"
)

var (
	//go:embed kernel_probe.sh
	kernelProbe string
	//go:embed kernel.sh
	kernelActions string
)

// Kernel loads modules and sets sysctls, now and at each boot.
type Kernel struct{}

// Name implements Task.
func (Kernel) Name() string { return "kernel" }

// Probe implements Task.
func (Kernel) Probe() string { return kernelProbe }

// Actions implements Task.
func (Kernel) Actions() string { return kernelActions }

// kernelSettings lays the package's settings over the engine's.
func kernelSettings(t Target) (modules []string, sysctl map[string]string) {
	sysctl = map[string]string{}
	maps.Copy(sysctl, t.Needs.Sysctl)
	for key, value := range t.OS().Sysctl {
		sysctl[dotted(key)] = strings.TrimSpace(value)
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.Needs.Modules, t.OS().Kernel)))), sysctl
}

// dotted spells a key with dots between its parts, and a slash for a dot inside one.
func dotted(key string) string {
	if i := strings.IndexAny(key, "./"); i >= 0 && key[i] == '/' {
		return strings.NewReplacer("/", ".", ".", "/").Replace(key)
	}
	return key
}

// Plan implements Task.
func (k Kernel) Plan(t Target) Need {
	need := Need{Title: "kernel settings", Unknown: t.Package == nil}
	modules, sysctl := kernelSettings(t)
	var notes []string
	if len(modules) > 0 {
		notes = append(notes, "load "+some(modules))
	}
	if len(sysctl) > 0 {
		notes = append(notes, "set "+some(slices.Sorted(maps.Keys(sysctl))))
	}
	if need.Note = strings.Join(notes, "; "); need.Note != "" {
		need.Digest = Digest(modules, sysctl)
	}
	if swap, on := strings.CutPrefix(strings.TrimSpace(t.Report(k).Text), "swap"); on && t.Needs.NoSwap {
		problems := &need.Refusals
		if t.Facts.Engine.Joined {
			problems = &need.Warnings
		}
		problems.Addf(t.Host.Key, "Swap would stop the kubelet", "swap is on (%s), and its kubelet is set not to start then. Run swapoff -a and take it out of /etc/fstab, "+
			"or allow it: on kubeadm with kubelet: {failSwapOn: false} in engine_config.", strings.TrimSpace(swap))
	}
	return need
}

// Apply implements Task.
func (Kernel) Apply(ctx context.Context, s Session, t Target) error {
	modules, sysctl := kernelSettings(t)
	args := []string{strings.Join(modules, " ")}
	for _, key := range slices.Sorted(maps.Keys(sysctl)) {
		args = append(args, key, "/proc/sys/"+strings.NewReplacer(".", "/", "/", ".").Replace(key), sysctl[key])
	}
	out, err := s.Output(ctx, "apply_kernel", args...)
	// What the engine misses of its own needs, it says itself.
	lacking := slices.DeleteFunc(strings.Fields(string(out)), func(name string) bool {
		asked := slices.ContainsFunc(slices.Collect(maps.Keys(t.OS().Sysctl)), func(key string) bool { return dotted(key) == name })
		return !asked && !slices.Contains(t.OS().Kernel, name)
	})
	if len(lacking) > 0 {
		s.Warn("Kernel lacks a setting", "its kernel does not have, or does not let us change: "+strings.Join(lacking, ", ")+". That is tried again at each boot, and is not drift.")
	}
	return err
}

// Undo implements Task.
func (Kernel) Undo(ctx context.Context, s Session) error { return s.Do(ctx, "undo_kernel") }
