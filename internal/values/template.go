package values

import (
	"errors"
	"fmt"
	"strings"
	"text/template"
	"text/template/parse"

	"terraform-provider-cargoship/internal/yamldoc"
)

// maxOutput is the most bytes that one template may give.
const maxOutput = 16 << 20

const (
	templateName = "template"
	printGuard   = "printedValue"
	noValue      = "<no value>"
)

var errTooLong = fmt.Errorf("the output is over the limit of %d MiB", maxOutput>>20)

// Renderer renders templates with one set of values.
type Renderer struct {
	values       yamldoc.Map
	loadBalancer string
	funcs        template.FuncMap
}

// NewRenderer makes a renderer whose templates see .Values and .Cluster.LoadBalancer.
func NewRenderer(values yamldoc.Map, loadBalancer string) *Renderer {
	return &Renderer{values: values, loadBalancer: loadBalancer, funcs: functions()}
}

// IsTemplate reports whether text holds an action.
func IsTemplate(text string) bool { return strings.Contains(text, "{{") }

// Check reports what is wrong with a template whatever the values are.
func (r *Renderer) Check(name, text string) error {
	_, err := r.parse(name, text)
	return err
}

func (r *Renderer) parse(name, text string) (*template.Template, error) {
	parsed, err := template.New(templateName).Funcs(r.funcs).Parse(text)
	if err != nil {
		return nil, parseError(name, err)
	}
	return parsed, nil
}

// Text renders a template. Errors give its name and the line.
func (r *Renderer) Text(name, text string) (string, error) {
	if !IsTemplate(text) {
		return text, nil
	}
	parsed, err := r.parse(name, text)
	if err != nil {
		return "", err
	}
	parsed.Funcs(template.FuncMap{printGuard: printedValue})
	for _, t := range parsed.Templates() {
		guardPrints(t.Root)
	}
	var out boundedText
	// A copy, because set and merge change their argument.
	data := yamldoc.Map{"Values": Merge(r.values), "Cluster": yamldoc.Map{"LoadBalancer": r.loadBalancer}}
	if err := parsed.Execute(&out, data); err != nil {
		return "", executionError(name, text, err)
	}
	if before, _, found := strings.Cut(out.text.String(), noValue); found {
		return "", fmt.Errorf("%s: line %d of the output holds %s; set the value that is missing", name, strings.Count(before, "\n")+1, noValue)
	}
	return out.text.String(), nil
}

// Tree returns a copy of a YAML value with every string rendered, keys too. A
// string that was a template is retyped. The name is that of the value's field.
func (r *Renderer) Tree(name string, value any) (any, error) {
	return walkStrings(name, normalize(value), r.Text)
}

// CheckTree is Check for every string of a YAML value, keys too.
func (r *Renderer) CheckTree(name string, value any) error {
	_, err := walkStrings(name, normalize(value), func(name, text string) (string, error) { return text, r.Check(name, text) })
	return err
}

func walkStrings(name string, value any, render func(name, text string) (string, error)) (any, error) {
	var err error
	switch v := value.(type) {
	case string:
		if IsTemplate(v) {
			output, err := render(name, v)
			return retype(output), err
		}
	case []any:
		for i, item := range v {
			if v[i], err = walkStrings(fmt.Sprintf("%s[%d]", name, i), item, render); err != nil {
				return nil, err
			}
		}
	case yamldoc.Map:
		rendered := make(yamldoc.Map, len(v))
		for _, written := range sortedKeys(v) {
			field, key := name+"."+written, written
			if IsTemplate(written) {
				if key, err = render(field, written); err != nil {
					return nil, err
				}
			}
			if _, twice := rendered[key]; twice {
				return nil, fmt.Errorf("%s: once rendered, this key is the same as another", field)
			}
			if rendered[key], err = walkStrings(field, v[written], render); err != nil {
				return nil, err
			}
		}
		return rendered, nil
	}
	return value, nil
}

var errNoValue = errors.New("the value is not set; set it, or give the template a default")

func printedValue(value any) (any, error) {
	if value == nil {
		return nil, errNoValue
	}
	return value, nil
}

// guardPrints pipes whatever is printed through printedValue. That gives a
// missing value a line number, and still lets if, with and default test for one.
func guardPrints(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		branch := &parse.BranchNode{}
		switch n := node.(type) {
		case *parse.ActionNode:
			if len(n.Pipe.Decl) == 0 {
				guard := parse.NewIdentifier(printGuard).SetPos(n.Pos)
				n.Pipe.Cmds = append(n.Pipe.Cmds, &parse.CommandNode{NodeType: parse.NodeCommand, Pos: n.Pos, Args: []parse.Node{guard}})
			}
		case *parse.IfNode:
			branch = &n.BranchNode
		case *parse.RangeNode:
			branch = &n.BranchNode
		case *parse.WithNode:
			branch = &n.BranchNode
		}
		guardPrints(branch.List)
		guardPrints(branch.ElseList)
	}
}

type boundedText struct{ text strings.Builder }

func (b *boundedText) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxOutput {
		return 0, errTooLong
	}
	return b.text.Write(p)
}
