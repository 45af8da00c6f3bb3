package cluster

import "testing"

func TestALimitIsACountOrAShareRoundedUp(t *testing.T) {
	for text, want := range map[string]int{"0": 0, "3": 3, "1%": 1, "25%": 3, "50%": 5, "100%": 10} {
		if l, err := ParseLimit(text); err != nil || l.Of(10) != want {
			t.Errorf("%s of 10: %d (%v), want %d", text, l.Of(10), err, want)
		}
	}
	for _, text := range []string{"", "%", "-1", "0%", "101%", "1.5", "all"} {
		if l, err := ParseLimit(text); err == nil {
			t.Errorf("%q was read as %+v", text, l)
		}
	}
}
