package plan

import (
	"slices"
)

// Retitle gives every phase one title, until its result is called.
func Retitle(title string) (undo func()) {
	were := slices.Clone(applyPhases)
	for i := range applyPhases {
		applyPhases[i].title = title
	}
	return func() { copy(applyPhases, were) }
}
