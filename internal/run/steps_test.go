package run

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
)

// stepCase is a run of one step on the subject.
type stepCase struct {
	name  string
	step  step.Step
	given func(*world)
	// calls are all that the step makes, in order. "..." stands for the repeats of a wait.
	calls string
	// fails is part of its error, if it must have one.
	fails string
	// then checks the rest. The record is the last that was written, if any was.
	then func(t *testing.T, w *world, r *record.Record, result Result)
}

func stepCases() []stepCase {
	return slices.Concat(installCases(), memberCases(), restartCases(), removalCases(), manifestCases(), chartCases(), restoreCases(), maintenanceCases())
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func version(text string) cluster.Version {
	v, err := cluster.ParseVersion(text)
	if err != nil {
		panic(err)
	}
	return v
}

// target is the subject, as a joined worker unless edited.
func target(edits ...func(*record.Record)) step.Target {
	r := &record.Record{Format: record.Format, State: record.Joined, NodeName: "web", PrivateAddress: "192.0.2.2", Role: cluster.Worker}
	for _, edit := range edits {
		edit(r)
	}
	return step.Target{Host: subject, Node: "web", Record: r}
}

func fresh(r *record.Record)      { r.State = record.Installing }
func controller(r *record.Record) { r.Role = cluster.Controller }

func answering(function string, a answer) func(*world) {
	return func(w *world) { w.answers[function] = a }
}

// follows reports whether a trace is the calls that a case wants.
func follows(trace, want []string) bool {
	i := slices.Index(want, "...")
	if i < 0 {
		return slices.Equal(trace, want)
	}
	before, after := want[:i], want[i+1:]
	if len(trace) < len(before)+len(after) {
		return false
	}
	repeats := trace[i : len(trace)-len(after)]
	return slices.Equal(trace[:i], before) && slices.Equal(trace[len(trace)-len(after):], after) &&
		!slices.ContainsFunc(repeats, func(name string) bool { return !slices.Contains(before[max(0, i-3):], name) })
}

func TestSteps(t *testing.T) {
	for _, c := range stepCases() {
		t.Run(reflect.TypeOf(c.step).Name()+" "+c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := newWorld(t)
				if c.given != nil {
					c.given(w)
				}
				result, err := Run(t.Context(), planOf(batchOf(c.step)), w.options())
				if (err == nil) != (c.fails == "") || err != nil && !strings.Contains(err.Error(), c.fails) {
					t.Fatalf("got the error %v, want %q", err, c.fails)
				}
				trace := slices.DeleteFunc(slices.Clone(w.trace), func(name string) bool { return name == leader+":admin_kubeconfig" })
				if !follows(trace, strings.Fields(c.calls)) {
					t.Errorf("got  %s\nwant %s", strings.Join(trace, " "), strings.Join(strings.Fields(c.calls), " "))
				}
				if c.then != nil {
					c.then(t, w, w.records[subject], result)
				}
			})
		})
	}
}

// stepTypes are those with a Kind and a Run, which they may have from a type that they embed.
func stepTypes(t *testing.T) []string {
	files, err := filepath.Glob("../step/*.go")
	if err != nil {
		t.Fatal(err)
	}
	methods, embeds := map[string][]string{}, map[string][]string{}
	nameOf := func(e ast.Expr) string {
		if pointer, ok := e.(*ast.StarExpr); ok {
			e = pointer.X
		}
		name, _ := e.(*ast.Ident)
		return name.String()
	}
	for _, path := range slices.DeleteFunc(files, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if f, ok := node.(*ast.FuncDecl); ok && f.Recv != nil {
				methods[nameOf(f.Recv.List[0].Type)] = append(methods[nameOf(f.Recv.List[0].Type)], f.Name.Name)
			} else if spec, ok := node.(*ast.TypeSpec); ok {
				if fields, ok := spec.Type.(*ast.StructType); ok {
					embeds[spec.Name.Name] = nil
					for _, field := range fields.Fields.List {
						if field.Names == nil {
							embeds[spec.Name.Name] = append(embeds[spec.Name.Name], nameOf(field.Type))
						}
					}
				}
			}
		}
	}
	var has func(name, method string) bool
	has = func(name, method string) bool {
		return slices.Contains(methods[name], method) || slices.ContainsFunc(embeds[name], func(part string) bool { return has(part, method) })
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(embeds)), func(name string) bool { return !has(name, "Kind") || !has(name, "Run") })
}

func TestEveryTypeOfStepHasACase(t *testing.T) {
	covered := map[string]bool{}
	for _, c := range stepCases() {
		if c.fails == "" {
			covered[reflect.TypeOf(c.step).Name()] = true
		}
	}
	equal(t, slices.Sorted(maps.Keys(covered)), stepTypes(t))
}
