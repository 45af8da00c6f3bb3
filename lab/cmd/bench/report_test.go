//go:build linux

package main

import (
	"strings"
	"testing"
)

func TestAMissedTargetFailsTheRun(t *testing.T) {
	ceiling, floor := target{must: 2.5, aim: 1.5, unit: "%.1fx"}, target{must: 8, aim: 15, atLeast: true, unit: "%.1fx"}
	for _, c := range []struct {
		figure float64
		target target
		want   string
	}{
		{1.5, ceiling, "aim met"}, {2.5, ceiling, "met"}, {2.6, ceiling, "MISSED"},
		{16, floor, "aim met"}, {8, floor, "met"}, {7.9, floor, "MISSED"},
	} {
		r := report{[]row{{figure: c.figure, target: c.target}}}
		var out strings.Builder
		err := r.print(&out)
		if !strings.Contains(out.String(), "  "+c.want) || (err != nil) != (c.want == "MISSED") {
			t.Errorf("%v against %+v: error %v and%s\nwant %s", c.figure, c.target, err, &out, c.want)
		}
	}
}
