package values

import (
	"reflect"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/yamldoc"
)

const secret = "hunter2"

func parsed(t *testing.T, text string) yamldoc.Map {
	t.Helper()
	m, err := yamldoc.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) {
		t.Errorf("got error %v, want one with %q and no secret", err, want)
	}
}

func TestSetMakesContainersAndRefusesConflicts(t *testing.T) {
	root := parsed(t, "{text: hunter2, kept: {a: 1}}")
	set := func(text string, value any) error {
		path, err := ParsePath(text)
		if err != nil {
			return err
		}
		return path.Set(root, value)
	}
	for text, value := range map[string]any{`.a\.b.c[1].d`: "7", ".": yamldoc.Map{"kept": yamldoc.Map{"b": 2}}} {
		if err := set(text, value); err != nil {
			t.Fatal(err)
		}
	}
	if want := parsed(t, `{text: hunter2, kept: {a: 1, b: 2}, a.b: {c: [null, {d: "7"}]}}`); !reflect.DeepEqual(root, want) {
		t.Errorf("got %v", root)
	}
	for text, want := range map[string]string{
		"a": "begin with a dot", ".a..b": "malformed", ".a.": "malformed", ".a[-1]": "malformed", ".a[0]b": "malformed", ".a[64]": "limit of 63",
		".text.a": ".text is not a mapping", ".kept[0]": ".kept is not a list", ".": "only a mapping",
	} {
		wantError(t, set(text, secret), want)
	}
}

func TestTemplatesRenderAndRetype(t *testing.T) {
	r := NewRenderer(Merge(parsed(t, "{m: {b: 2, a: [x], c: 3, d: 4}}"), yamldoc.Map{"million": 1e6}), "lb")
	for text, want := range map[string]any{
		"{{ .Cluster.LoadBalancer }}": "lb",
		" {{ .Values.million }}\n":    1000000,
		"{{ `TRUE` }}":                true,
		"{{ `Null` }}":                nil,
		"{{ 0 }}":                     0,
		"{{ -3 }}":                    -3,
		"{{ `007` }}":                 "007",
		" {{ 1.5 }}":                  " 1.5",
		"12":                          "12",
		"{{ .Values.no.such | default `d` }}{{ if .Values.no }}x{{ end }}{{ $x := .Values.no }}": "d",
		"{{ keys .Values.m }}{{ values .Values.m }}":                                             "[a b c d][[x] 2 3 4]",
		"{{ pick .Values.m `a` | toYaml }}":                                                      "a:\n  - x",
		"{{ (pick .Values.m `b` | toToml | fromToml).b }}":                                       2,
		"{{ fromYamlArray `[a]` }}{{ fromJsonArray `[1]` }}{{ (fromYaml `k: v`).k }}":            "[a][1]v",
		"{{ .Values.m.b }}{{ $_ := set .Values.m `b` 9 }}":                                       2,
	} {
		for range 2 {
			if got, err := r.Tree("field", text); err != nil || got != want {
				t.Errorf("%s: got %#v, %v; want %#v", text, got, err, want)
			}
		}
	}
	got, err := r.Tree("field", yamldoc.Map{"k{{ 1 }}": []any{"{{ 2 }}"}})
	if err != nil || !reflect.DeepEqual(got, parsed(t, "k1: [2]")) {
		t.Errorf("got %v, %v", got, err)
	}
	_, err = r.Tree("field", yamldoc.Map{"k{{ 1 }}": 1, "k1": 2})
	wantError(t, err, "the same as another")
}

func TestTemplateErrorsNameTheLineAndNoValue(t *testing.T) {
	r := NewRenderer(yamldoc.Map{"s": secret}, "")
	for text, want := range map[string]string{
		"{{ if 1 }}{{ .Values.absent }}{{ end }}":     ".absent }}: the value is not set",
		"{{ .Values.s.x }}":                           "can't evaluate field x",
		"{{ range .Values.s }}{{ end }}":              "cannot be used here",
		"{{ fail .Values.s }}":                        "fail failed",
		`{{ fail "set a token" }}`:                    "{{ fail }}: set a token",
		"{{ mustRegexMatch (cat `(` .Values.s) `` }}": "mustRegexMatch failed",
		"{{ fromToml .Values.s }}":                    "fromToml failed",
		"{{ if }}":                                    "missing value for if",
		"{{ if false }}{{ now }}{{ end }}":            "now is not allowed: its result is random",
		"{{ randAlpha 3 }}":                           "every plan would differ",
		"{{ genCA `a` 1 }}":                           "every plan would differ",
		"{{ env `HOME` }}":                            "cannot read the environment",
	} {
		_, err := r.Text("/etc/f", "first\r\n"+text)
		wantError(t, err, "/etc/f, line 2: ")
		wantError(t, err, want)
	}
	_, err := r.Text("/etc/f", "{{ range until 17 }}{{ repeat 1048576 `x` }}{{ end }}")
	wantError(t, err, "over the limit of 16 MiB")
}

func TestSchemaFailuresNameThePathAndNoValue(t *testing.T) {
	for rule, want := range map[string]string{
		`{"type": "integer"}`: "must be of type integer, not string",
		`{"enum": ["a"]}`:     `must be one of ["a"]`,
		`{"const": "a"}`:      `must be "a"`,
		`{"pattern": "^a"}`:   "must match ^a",
		`{"format": "ipv4"}`:  "must have the format ipv4",
		`{"minLength": 9}`:    "must have at least 9 characters",
		`{"anyOf": [{"const": 1}, {"pattern": "^a$"}]}`: `fails the schema's "anyOf" rule`,
	} {
		schema, err := ParseSchema([]byte(`{"required": ["r"], "additionalProperties": false, "properties": {"a": {"items": ` + rule + `}}}`))
		if err != nil {
			t.Fatal(err)
		}
		_, err = schema.Conform(yamldoc.Map{"a": []string{secret}, "typo": secret})
		wantError(t, err, ".a[0] "+want+"; .r is required; .typo is not a value of this package")
	}
}

func TestQuotesAroundANumberFollowTheSchema(t *testing.T) {
	schema, err := ParseSchema([]byte("\xef\xbb\xbf" + `{"properties": {"i": {"type": "integer", "maximum": 5}, "f": {"type": "number"}, "s": {"type": "string"}, "b": {"type": "boolean"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	got, err := schema.Conform(parsed(t, `{i: "3", f: "0.5", s: 8, b: "true"}`))
	if err != nil || !reflect.DeepEqual(got, parsed(t, `{i: 3, f: 0.5, s: "8", b: true}`)) {
		t.Errorf("got %v, %v", got, err)
	}
	_, err = schema.Conform(parsed(t, `{i: "6", s: 1.10}`))
	wantError(t, err, ".i must be at most 5; .s must be of type string, not number (put it in quotes)")
}

func TestASchemaCannotReachOutsideItself(t *testing.T) {
	for text, want := range map[string]string{
		`{"items": {"$ref": "other.json"}}`: "$ref is not allowed",
		`{"$schema": "file:///absent"}`:     "no URLLoader",
		`{"type": 3}`:                       "not a valid JSON Schema",
		`type: object`:                      "not JSON",
	} {
		_, err := ParseSchema([]byte(text))
		wantError(t, err, want)
	}
}
