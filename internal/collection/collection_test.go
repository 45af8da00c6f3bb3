package collection

import (
	"slices"
	"strconv"
	"testing"
)

func TestNothingMapsToEmptyAndNotNil(t *testing.T) {
	if Map(nil, strconv.Itoa) == nil || MapValues(nil, strconv.Itoa) == nil {
		t.Error("got nil")
	}
}

func TestFindPointsIntoTheSlice(t *testing.T) {
	items, even := []int{1, 2, 4}, func(n int) bool { return n%2 == 0 }
	if Find(items, even) != &items[1] || Find(items[:1], even) != nil {
		t.Error("got another item")
	}
}

func TestUniqueKeepsTheFirstOfEach(t *testing.T) {
	if got := Unique([]int{2, 1, 2, 3, 1}); !slices.Equal(got, []int{2, 1, 3}) {
		t.Errorf("got %v", got)
	}
}

func TestGroupKeepsTheOrderOfKeysAndOfItems(t *testing.T) {
	got := Group([]string{"bb", "a", "cc", "d", "bb"}, func(s string) int { return len(s) })
	if want := [][]string{{"bb", "cc", "bb"}, {"a", "d"}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %q, want %q", got, want)
	}
}
