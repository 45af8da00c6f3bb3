package sshconfig

import (
	"slices"
	"strings"
)

// block is a Host or Match line with those that follow it.
type block struct {
	// words are the patterns of a Host, or the criteria of a Match.
	words   []string
	isMatch bool
	lines   []line
}

type line struct {
	// keyword is as written, and place is its file and line.
	keyword, place string
	words          []string
	included       blockList
}

// blockList is indexed, because a generated file has a block for each of thousands of hosts, and all of them may be looked up.
type blockList struct {
	all []block
	// named has the positions of the blocks that only spell names out, and general has those of the rest.
	named   map[string][]int
	general []int
}

func (s *blockList) add(blocks []block) {
	if s.named == nil {
		s.named = map[string][]int{}
	}
	for _, b := range blocks {
		switch {
		case !b.isMatch && b.lines == nil: // as at the head of most files, it can change nothing
		case b.isMatch || strings.ContainsAny(strings.Join(b.words, ""), `*?!\`):
			s.general = append(s.general, len(s.all))
		default:
			for _, name := range b.words {
				s.named[name] = append(s.named[name], len(s.all))
			}
		}
		s.all = append(s.all, b)
	}
}

// candidates are the positions, in order, of the blocks that may apply to a name.
func (s *blockList) candidates(name string) []int {
	positions := slices.Concat(s.named[name], s.general)
	slices.Sort(positions)
	return slices.Compact(positions)
}
