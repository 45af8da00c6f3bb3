package provider

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/problem"
)

// destroyHint follows a refusal, since a destroy is planned as an update first.
const destroyHint = "\n\nIf this is a destroy, \"destroy -refresh=false\" skips this check."

// untouched follows whatever stops a run before its first step.
const untouched = "No host was changed."

// placeOf finds the attribute that a problem is about.
func placeOf(p problem.Problem) (path.Path, bool) {
	root, _, _ := strings.Cut(p.Attribute, ".")
	switch {
	case root == "" || root == "package": // the CLI would quote the line, and a URL's query with it
		return path.Empty(), false
	case root != "hosts" || len(p.Hosts) == 0:
		return path.Root(root), true
	}
	return hostPath(p.Hosts[0]), true // for any deeper path the CLI shows only the resource's first line
}

func diagnostic(p problem.Problem, text string) diag.Diagnostic {
	var d diag.Diagnostic = diag.NewErrorDiagnostic(p.Title, text)
	if p.Warning {
		d = diag.NewWarningDiagnostic(p.Title, text)
	}
	if at, ok := placeOf(p); ok {
		return diag.WithPath(at, d)
	}
	return d
}

func report(diags *diag.Diagnostics, p problem.Problem) { diags.Append(diagnostic(p, p.Text())) }

// reportAt is for a refusal that is about one entry of its attribute.
func reportAt(diags *diag.Diagnostics, at path.Path, p problem.Problem) {
	diags.AddAttributeError(at, p.Title, p.Text())
}

// warn adds one warning of each kind, since the CLI shows only the first of those that share a title.
func warn(diags *diag.Diagnostics, warnings problem.List) {
	for _, alike := range collection.Group(warnings, func(p problem.Problem) problem.Code { return p.Code }) {
		diags.Append(diagnostic(alike[0], strings.Join(collection.Map(alike, problem.Problem.Text), "\n\n")))
	}
}

// fail adds err, as a problem of this kind unless it has one, and reports whether
// there was one. The last error ends with the hint.
func fail(diags *diag.Diagnostics, err error, kind *problem.Kind, hint string) bool {
	problems := problem.Of(err, kind)
	for i, p := range problems {
		if p.Warning = false; i == len(problems)-1 {
			diags.Append(diagnostic(p, p.Text()+hint))
		} else {
			report(diags, p)
		}
	}
	return err != nil
}
