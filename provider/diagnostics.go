package provider

import (
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-cargoship/internal/cluster"
)

// destroyHint follows a refusal, since a destroy is planned as an update first.
const destroyHint = "\n\nIf this is a destroy, \"destroy -refresh=false\" skips this check."

// placeOf finds the attribute that a problem is about.
func placeOf(p cluster.Problem) (path.Path, bool) {
	switch {
	case len(p.Hosts) > 0:
		return hostPath(p.Hosts[0]), true
	case p.Attribute != "" && p.Attribute != "package": // the CLI would quote the line, and a URL's query with it
		return path.Root(p.Attribute), true
	}
	return path.Empty(), false
}

func report(diags *diag.Diagnostics, p cluster.Problem, d diag.Diagnostic) {
	if at, ok := placeOf(p); ok {
		d = diag.WithPath(at, d)
	}
	diags.Append(d)
}

// warn adds one warning for each summary, since the CLI shows only the first
// of those that share one.
func warn(diags *diag.Diagnostics, warnings cluster.Problems) {
	var firsts cluster.Problems
	texts := map[string]string{}
	for _, p := range warnings {
		if texts[p.Summary] == "" {
			firsts = append(firsts, p)
		} else {
			texts[p.Summary] += "\n\n"
		}
		texts[p.Summary] += p.Text()
	}
	for _, p := range firsts {
		report(diags, p, diag.NewWarningDiagnostic(p.Summary, texts[p.Summary]))
	}
}

// fail adds err, under summary unless it brings its own, and reports whether
// there was one. The last error ends with the hint.
func fail(diags *diag.Diagnostics, summary string, err error, hint string) bool {
	if err == nil {
		return false
	}
	problems, ok := errors.AsType[cluster.Problems](err)
	if !ok {
		problems = cluster.Problems{{Summary: summary, Detail: err.Error()}}
	}
	for i, p := range problems {
		text := p.Text()
		if i == len(problems)-1 {
			text += hint
		}
		report(diags, p, diag.NewErrorDiagnostic(p.Summary, text))
	}
	return true
}

// unplaced keeps problems from pointing into a hosts attribute, where there is none.
func unplaced(err error) error {
	problems, ok := errors.AsType[cluster.Problems](err)
	if !ok {
		return err
	}
	var out cluster.Problems
	for _, p := range problems {
		out = append(out, cluster.Problem{Summary: p.Summary, Detail: p.Text()})
	}
	return out
}
