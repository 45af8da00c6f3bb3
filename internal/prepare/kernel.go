package prepare

import (
	"context"
	_ "embed"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/problem"
)

var (
	//go:embed kernel_probe.sh
	kernelProbe string
	//go:embed kernel.sh
	kernelActions string
)

// Kernel loads modules and sets sysctls, now and at each boot.
func Kernel() Task { return NewTask("kernel", kernelProbe, kernelActions, planKernel) }

type kernelChange struct {
	Modules []string
	Sysctl  map[string]string
	// Packaged names those of both that the package asks for. What the engine misses of its own needs, it says itself.
	Packaged []string
}

// kernelChangeOf lays the package's settings over the engine's.
func kernelChangeOf(t Target) kernelChange {
	c := kernelChange{Sysctl: map[string]string{}, Packaged: slices.Clone(t.OS().Kernel)}
	c.Modules = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.Needs.Modules, t.OS().Kernel))))
	maps.Copy(c.Sysctl, t.Needs.Sysctl)
	for key, value := range t.OS().Sysctl {
		c.Sysctl[dotted(key)], c.Packaged = strings.TrimSpace(value), append(c.Packaged, dotted(key))
	}
	slices.Sort(c.Packaged)
	return c
}

// dotted spells a key with dots between its parts, and a slash for a dot inside one.
func dotted(key string) string {
	if i := strings.IndexAny(key, "./"); i >= 0 && key[i] == '/' {
		return strings.NewReplacer("/", ".", ".", "/").Replace(key)
	}
	return key
}

func planKernel(t Target) Need {
	need := Need{Title: "kernel settings", Unknown: t.Package == nil}
	c := kernelChangeOf(t)
	var notes []string
	if len(c.Modules) > 0 {
		notes = append(notes, "load "+some(c.Modules))
	}
	if len(c.Sysctl) > 0 {
		notes = append(notes, "set "+some(slices.Sorted(maps.Keys(c.Sysctl))))
	}
	if len(c.Modules)+len(c.Sysctl) > 0 {
		need.Digest, need.Change, need.Note = digest.Of(c.Modules, c.Sysctl), c, strings.Join(notes, "; ")
	}
	if swap, on := strings.CutPrefix(strings.TrimSpace(t.Report("kernel").Text), "swap"); on && t.Needs.NoSwap {
		need.Problems.Add(problem.SwapOn.On(t.Host.Key, "swap is on (%s), and its kubelet is set not to start then.", strings.TrimSpace(swap)).
			WarningIf(t.Facts.Engine.Joined))
	}
	return need
}

func (c kernelChange) Apply(ctx context.Context, s host.Session) error {
	args := []string{strings.Join(c.Modules, " ")}
	for _, key := range slices.Sorted(maps.Keys(c.Sysctl)) {
		args = append(args, key, "/proc/sys/"+strings.NewReplacer(".", "/", "/", ".").Replace(key), c.Sysctl[key])
	}
	out, err := s.Output(ctx, "apply_kernel", args...)
	if lacking := slices.DeleteFunc(strings.Fields(string(out)), func(name string) bool { return !slices.Contains(c.Packaged, name) }); len(lacking) > 0 {
		s.Warn(problem.KernelLacksSetting.New("its kernel does not have, or does not let us change: %s.", strings.Join(lacking, ", ")))
	}
	return err
}
