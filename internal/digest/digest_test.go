package digest

import (
	"testing"
	"time"

	"terraform-provider-cargoship/internal/yamldoc"
)

func TestAllThatYAMLHoldsKeepsItsSpelling(t *testing.T) {
	doc, err := yamldoc.Parse([]byte(`{b: [1, -2, 18446744073709551615, 1.5, 1.0e+6, 1.0e-7, .inf, .nan], a: {z: null, 10: true, 9: x y},
  c: [], d: {}, e: 2001-02-03, f: !!timestamp 2001-02-03, g: !!binary aGk=}`))
	const want = "map[a:map[10:true 9:x y z:<nil>] b:[1 -2 18446744073709551615 1.5 1e+06 1e-07 +Inf NaN] c:[] d:map[] e:2001-02-03 f:2001-02-03 g:hi]"
	if got := Spell(doc); err != nil || got != want {
		t.Errorf("got %s (%v)", got, err)
	}
}

func TestAStringMethodChangesNoSpelling(t *testing.T) {
	if got := Spell(time.March); got != "3" {
		t.Errorf("got %s", got)
	}
}
