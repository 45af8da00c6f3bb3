package values

import (
	"reflect"
	"testing"
)

func FuzzPath(f *testing.F) {
	f.Add(`.a\.b[3].c`)
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := ParsePath(text); err == nil {
			if again, err := ParsePath(p.String()); err != nil || !reflect.DeepEqual(again, p) {
				t.Errorf("%q is written as %q, which reads as %v, %v", text, p, again, err)
			}
		}
	})
}
