package values

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"terraform-provider-cargoship/internal/bom"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Schema is a compiled JSON Schema. It is safe for concurrent use.
type Schema struct{ compiled *jsonschema.Schema }

// ParseSchema compiles a schema, which is of draft 7 unless $schema names
// another. It reads no file and no URL.
func ParseSchema(data []byte) (*Schema, error) {
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(bom.Decode(data)))
	if err != nil {
		return nil, fmt.Errorf("the schema is not JSON: %w", err)
	}
	if hasRef(doc) {
		return nil, errors.New("$ref is not allowed in a values schema; write the definition out in its place")
	}
	const location = "package:///values.schema.json"
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft7)
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(location, doc); err != nil {
		return nil, fmt.Errorf("not a valid JSON Schema: %w", err)
	}
	compiled, err := compiler.Compile(location)
	if err != nil {
		return nil, fmt.Errorf("not a valid JSON Schema: %w", err)
	}
	return &Schema{compiled}, nil
}

func hasRef(node any) bool {
	switch v := node.(type) {
	case []any:
		return slices.ContainsFunc(v, hasRef)
	case yamldoc.Map:
		for key, child := range v {
			if _, isText := child.(string); (isText && key == "$ref") || hasRef(child) {
				return true
			}
		}
	}
	return false
}

// Conform checks values against the schema, and names every path that fails.
// In the copy it returns, a number or boolean that failed only for having
// quotes, or for lacking them, has the type that the schema asks for.
func (s *Schema) Conform(given yamldoc.Map) (yamldoc.Map, error) {
	root := Merge(given)
	for _, failure := range s.failures(root) {
		if mismatch, ok := failure.ErrorKind.(*kind.Type); ok && len(failure.InstanceLocation) > 0 {
			path, value := locate(root, failure.InstanceLocation)
			// A key that is empty has no path, and is reported below.
			if _, found := path.Lookup(root); !found {
				continue
			}
			if err := path.Set(root, requote(value, mismatch.Want)); err != nil {
				return nil, err
			}
		}
	}
	var problems []string
	for _, failure := range s.failures(root) {
		path, _ := locate(root, failure.InstanceLocation)
		problems = append(problems, describe(path, failure.ErrorKind)...)
	}
	if len(problems) > 0 {
		slices.Sort(problems)
		return nil, fmt.Errorf("the values do not match the package's schema: %s", strings.Join(slices.Compact(problems), "; "))
	}
	return root, nil
}

func (s *Schema) failures(root yamldoc.Map) []*jsonschema.ValidationError {
	if failure, ok := errors.AsType[*jsonschema.ValidationError](s.compiled.Validate(root)); ok {
		return leaves(failure)
	}
	return nil
}

// leaves stops at a choice such as anyOf, where no one branch is the fault.
func leaves(failure *jsonschema.ValidationError) []*jsonschema.ValidationError {
	var found []*jsonschema.ValidationError
	switch failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.AllOf, *kind.Reference:
		for _, cause := range failure.Causes {
			found = append(found, leaves(cause)...)
		}
	}
	if len(found) == 0 {
		return []*jsonschema.ValidationError{failure}
	}
	return found
}

func locate(value any, tokens []string) (Path, any) {
	var path Path
	for _, token := range tokens {
		list, isList := value.([]any)
		if index, err := strconv.Atoi(token); isList && err == nil && index < len(list) {
			path, value = append(path, segment{index: index}), list[index]
		} else {
			parent, _ := value.(yamldoc.Map)
			path, value = append(path, segment{key: token}), parent[token]
		}
	}
	return path, value
}

var decimalPattern = regexp.MustCompile(`^-?(0|[1-9][0-9]*)\.[0-9]+$`)

// requote leaves a bare fraction alone: 1.10 has lost its last digit by now.
func requote(value any, want []string) any {
	wants := func(name string) bool { return slices.Contains(want, name) }
	switch v := value.(type) {
	case int, bool:
		if wants("string") {
			return fmt.Sprint(v)
		}
	case string:
		switch typed := retype(v).(type) {
		case int:
			if wants("integer") || wants("number") {
				return typed
			}
		case bool:
			if wants("boolean") {
				return typed
			}
		}
		if fraction, err := strconv.ParseFloat(v, 64); err == nil && wants("number") && decimalPattern.MatchString(v) {
			return fraction
		}
	}
	return value
}

// describe stands in for the library's messages, which quote the value.
func describe(path Path, failure jsonschema.ErrorKind) []string {
	each := func(keys []string, problem string) []string {
		return collection.Map(keys, func(key string) string { return append(slices.Clone(path), segment{key: key}).String() + " " + problem })
	}
	switch k := failure.(type) {
	case *kind.Required:
		return each(k.Missing, "is required")
	case *kind.Dependency:
		return each(k.Missing, "is required when "+k.Prop+" is set")
	case *kind.DependentRequired:
		return each(k.Missing, "is required when "+k.Prop+" is set")
	case *kind.AdditionalProperties:
		return each(k.Properties, "is not a value of this package")
	}
	return []string{path.String() + " " + rule(failure)}
}

func rule(failure jsonschema.ErrorKind) string {
	switch k := failure.(type) {
	case *kind.Type:
		problem := fmt.Sprintf("must be of type %s, not %s", strings.Join(k.Want, " or "), k.Got)
		if k.Got == "number" && slices.Contains(k.Want, "string") {
			problem += " (put it in quotes)"
		}
		return problem
	case *kind.Enum:
		return "must be one of " + toJSON(k.Want)
	case *kind.Const:
		return "must be " + toJSON(k.Want)
	case *kind.Pattern:
		return "must match " + k.Want
	case *kind.Format:
		return "must have the format " + k.Want
	case *kind.Minimum:
		return "must be at least " + decimal(k.Want)
	case *kind.Maximum:
		return "must be at most " + decimal(k.Want)
	case *kind.ExclusiveMinimum:
		return "must be more than " + decimal(k.Want)
	case *kind.ExclusiveMaximum:
		return "must be less than " + decimal(k.Want)
	case *kind.MultipleOf:
		return "must be a multiple of " + decimal(k.Want)
	case *kind.MinLength:
		return fmt.Sprintf("must have at least %d characters", k.Want)
	case *kind.MaxLength:
		return fmt.Sprintf("must have at most %d characters", k.Want)
	case *kind.MinItems:
		return fmt.Sprintf("must have at least %d items", k.Want)
	case *kind.MaxItems:
		return fmt.Sprintf("must have at most %d items", k.Want)
	case *kind.FalseSchema, *kind.Not:
		return "is not allowed"
	case *kind.InvalidJsonValue:
		return "is not a value that JSON can hold"
	}
	return fmt.Sprintf("fails the schema's %q rule", strings.Join(failure.KeywordPath(), "/"))
}

func decimal(r *big.Rat) string {
	digits, _ := r.FloatPrec()
	return r.FloatString(digits)
}

func toJSON(fromSchema any) string {
	// What was read from JSON can be written as JSON.
	text, _ := json.Marshal(fromSchema)
	return string(text)
}
