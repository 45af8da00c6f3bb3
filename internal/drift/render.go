package drift

import (
	"cmp"
	"fmt"
	"strings"
)

// Size writes a number of bytes for people.
func Size(n int64) string {
	switch {
	case n >= 1e9:
		return fmt.Sprintf("%.1f GB", float64(n)/1e9)
	case n >= 1e6:
		return fmt.Sprintf("%d MB", n/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%d kB", n/1e3)
	}
	return fmt.Sprintf("%d B", n)
}

// Count writes a number of things.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Name is the file's path, or what stands for that.
func (f File) Name() string { return cmp.Or(f.Want.Shown, f.Want.Path) }

// Describe names a file that differs, with the keys concerned.
func (f File) Describe() string {
	switch {
	case f.Want.Why != "" && f.Reason != WrongMode:
		return fmt.Sprintf("%s (%s)", f.Name(), f.Want.Why)
	case f.Reason != OutOfSync && len(f.Keys) == 0, f.Reason == WrongMode:
		return fmt.Sprintf("%s (%s)", f.Name(), f.Reason)
	case len(f.Keys) > 0:
		return fmt.Sprintf("%s (%s)", f.Name(), strings.Join(f.Keys, ", "))
	}
	return f.Name()
}
