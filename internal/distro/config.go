package distro

import (
	"slices"

	"terraform-provider-cargoship/internal/distro/fields"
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

// UnknownKey is the problem with a key that is not in our list: a refusal if it is misspelt, and else a warning.
func UnknownKey(key, nearest, engine string, misspelt bool) problem.Problem {
	kind := problem.UnknownEngineKey
	if misspelt {
		kind = problem.MisspeltEngineKey
	}
	return kind.New("%q is not a known key of %s; the nearest is %q.", key, engine, nearest)
}

// WrongType is the refusal of a key's value, which it does not quote.
func WrongType(key string, wants fields.Type) problem.Problem {
	return problem.EngineKeyType.New("%s must be %s.", key, wants.Wants())
}
