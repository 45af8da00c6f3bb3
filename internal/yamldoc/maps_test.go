package yamldoc

import (
	"reflect"
	"testing"
)

func TestMergeJoinsMapsAndReplacesTheRest(t *testing.T) {
	got := Merge(
		Map{"m": Map{"a": 1, "b": 1}, "list": []any{1, 2}, "gone": Map{"x": 1}, "scalar": 1},
		nil,
		Map{"m": Map{"b": 2}, "list": []any{3}, "gone": nil, "scalar": Map{"y": 2}},
	)
	want := Map{"m": Map{"a": 1, "b": 2}, "list": []any{3}, "gone": nil, "scalar": Map{"y": 2}}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v", got)
	}
}

func TestMergeSharesNothingWithItsLayers(t *testing.T) {
	inner := Map{"a": 1}
	merged := Merge(Map{"m": inner, "list": []any{inner}}, Map{"m": Map{"a": 2}})
	merged["list"].([]any)[0].(Map)["a"] = 3
	if inner["a"] != 1 {
		t.Fatalf("a layer changed to %v", inner)
	}
}

func TestGetGivesNilOffThePath(t *testing.T) {
	m := Map{"a": Map{"b": 1}}
	if Get(m, "a", "b") != 1 || Get(m, "a", "b", "c") != nil || Get(nil, "a") != nil {
		t.Fatal("wrong value")
	}
}
