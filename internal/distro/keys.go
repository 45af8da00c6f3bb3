package distro

import (
	"slices"

	"github.com/agext/levenshtein"

	"terraform-provider-cargoship/internal/problem"
)

// UnknownKey is the warning for an engine key that may be a typo, or only
// newer than our list. fate says what becomes of it.
func UnknownKey(key, owner string, known []string, fate string) problem.Problem {
	nearest := slices.MinFunc(known, func(a, b string) int {
		return levenshtein.Distance(key, a, nil) - levenshtein.Distance(key, b, nil)
	})
	return problem.UnknownEngineKey.New("%q is not a known key of %s; the nearest is %q. If it is unknown there too, %s.", key, owner, nearest, fate)
}
