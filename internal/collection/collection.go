// Package collection has the operations on slices and maps that the standard library lacks.
package collection

import "slices"

// Map converts each item. It never returns nil, which JSON and HCL would show as null.
func Map[From, To any](items []From, convert func(From) To) []To {
	out := make([]To, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

// MapValues converts the value under each key. It never returns nil.
func MapValues[From, To any](items map[string]From, convert func(From) To) map[string]To {
	out := make(map[string]To, len(items))
	for key, item := range items {
		out[key] = convert(item)
	}
	return out
}

// Find points at the first item that matches, or returns nil.
func Find[T any](items []T, match func(T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return &items[i]
	}
	return nil
}

// Unique removes, in place, each item that equals an earlier one.
func Unique[T comparable](items []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		twice := seen[item]
		seen[item] = true
		return twice
	})
}

// Group gathers the items that share a key, in the order in which each key first comes.
func Group[T any, Key comparable](items []T, keyOf func(T) Key) (groups [][]T) {
	index := map[Key]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, known := index[key]; !known {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], item)
	}
	return groups
}
