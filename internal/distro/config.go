package distro

import (
	"slices"

	"github.com/agext/levenshtein"

	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Declared is the engine configuration of the package and the cluster, with a host's own over it.
func (n Node) Declared(own yamldoc.Map) yamldoc.Map {
	var packaged yamldoc.Map
	if n.Package != nil {
		packaged = n.Package.Engine.Config
	}
	return yamldoc.Merge(packaged, n.Spec.EngineConfig, n.Spec.SecretEngineConfig, own)
}

// Asked is the engine configuration of n without the package's.
func (n Node) Asked() yamldoc.Map {
	return yamldoc.Merge(n.Spec.EngineConfig, n.Spec.SecretEngineConfig, n.Host.EngineConfig)
}

// Overlay lays declared items over a list. That keeps its own, except those
// that a declared item of the same name gives another value.
func Overlay[T any](list, declared []T, name func(T) string, satisfies func(have, want T) bool) []T {
	list = slices.DeleteFunc(slices.Clone(list), func(have T) bool {
		return slices.ContainsFunc(declared, func(want T) bool { return name(want) == name(have) }) &&
			!slices.ContainsFunc(declared, func(want T) bool { return satisfies(have, want) })
	})
	for _, want := range declared {
		if !slices.ContainsFunc(list, func(have T) bool { return satisfies(have, want) }) {
			list = append(list, want)
		}
	}
	return list
}

// UnknownKey is the warning for an engine key that may be a typo, or only
// newer than our list. fate says what becomes of it.
func UnknownKey(key, owner string, known []string, fate string) problem.Problem {
	nearest := slices.MinFunc(known, func(a, b string) int {
		return levenshtein.Distance(key, a, nil) - levenshtein.Distance(key, b, nil)
	})
	return problem.UnknownEngineKey.New("%q is not a known key of %s; the nearest is %q. If it is unknown there too, %s.", key, owner, nearest, fate)
}
