package distro

import (
	"fmt"
	"slices"

	"github.com/agext/levenshtein"

	"terraform-provider-cargoship/internal/cluster"
)

// UnknownKey is the warning for an engine key that may be a typo, or only
// newer than our list. fate says what becomes of it.
func UnknownKey(key, owner string, known []string, fate string) cluster.Problem {
	nearest := slices.MinFunc(known, func(a, b string) int {
		return levenshtein.Distance(key, a, nil) - levenshtein.Distance(key, b, nil)
	})
	return cluster.Problem{
		Summary: "Unknown engine key", Attribute: "engine_config",
		Detail: fmt.Sprintf("%q is not a known key of %s; the nearest is %q. If it is unknown there too, %s.", key, owner, nearest, fate),
	}
}
