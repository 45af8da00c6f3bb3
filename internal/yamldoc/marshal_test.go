package yamldoc

import "testing"

func TestMarshalSortsIndentsAndQuotesLookalikes(t *testing.T) {
	got, err := Marshal(Map{"b": []any{"1.10", "yes"}, "a": Map{"c": 1}})
	if want := "---\na:\n  c: 1\nb:\n  - \"1.10\"\n  - \"yes\"\n"; err != nil || string(got) != want {
		t.Fatalf("got %q, %v", got, err)
	}
}

func TestEqualGoesByMeaning(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"a: 1\nb: [x]\n", "---\n# note\nb:\n- 'x'\na: 1\n---\n", true},
		{"a: 1\n", "a: '1'\n", false},
		{"a: 1\n---\nb: 1\n", "a: 1\n---\nb: 2\n", false},
		{"a: [\n", "b: [\n", false},
	} {
		if got := Equal([]byte(c.a), []byte(c.b)); got != c.want {
			t.Errorf("Equal(%q, %q) = %v", c.a, c.b, got)
		}
	}
}
