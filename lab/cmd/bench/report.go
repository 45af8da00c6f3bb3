//go:build linux

package main

import (
	"fmt"
	"io"
	"text/tabwriter"
)

// A target bounds a figure from above, or with atLeast from below.
type target struct {
	must, aim float64
	atLeast   bool
	// unit is a format for the figure.
	unit string
}

func (t target) within(figure, bound float64) bool {
	return figure == bound || figure > bound == t.atLeast
}

type row struct {
	measure string
	figure  float64
	target  target
	// basis gives the readings that the figure comes from.
	basis string
}

func (r row) verdict() string {
	switch t := r.target; {
	case !t.within(r.figure, t.must):
		return "MISSED"
	case t.within(r.figure, t.aim):
		return "aim met"
	}
	return "met"
}

type report struct{ rows []row }

func (r *report) add(measure string, figure float64, t target, basis string, args ...any) {
	r.rows = append(r.rows, row{measure, figure, t, fmt.Sprintf(basis, args...)})
	say("%s: "+t.unit+" (%s)", measure, figure, fmt.Sprintf(basis, args...))
}

// print fails if a target is missed.
func (r *report) print(out io.Writer) error {
	table, missed := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), 0
	fmt.Fprintln(table, "\nMeasure\tFigure\tMust\tAim\t\tFrom")
	for _, row := range r.rows {
		t := row.target
		fmt.Fprintf(table, "%s\t"+t.unit+"\t"+t.unit+"\t"+t.unit+"\t%s\t%s\n", row.measure, row.figure, t.must, t.aim, row.verdict(), row.basis)
		if !t.within(row.figure, t.must) {
			missed++
		}
	}
	if err := table.Flush(); err != nil || missed == 0 {
		return err
	}
	return fmt.Errorf("%d of %d targets missed", missed, len(r.rows))
}
