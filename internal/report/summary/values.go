package summary

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"terraform-provider-cargoship/internal/problem"
	"terraform-provider-cargoship/internal/step"
)

var errOtherRelease = errors.New("its attributes are not those that this release of the provider knows. Use the release that made the plan")

// values are the attributes of a cluster that a summary reads. One that is
// unknown is absent from the plan's JSON, and so is zero here.
type values struct {
	Name          string                  `json:"name"`
	Distro        string                  `json:"distro"`
	EngineVersion string                  `json:"engine_version"`
	OnDestroy     string                  `json:"on_destroy"`
	Hosts         map[string]hostValues   `json:"hosts"`
	Nodes         map[string]nodeValues   `json:"nodes"`
	Changes       map[string]string       `json:"changes"`
	Effects       map[string]step.Effects `json:"effects"`
	Warnings      []warning               `json:"warnings"`
	Unreachable   []string                `json:"unreachable_hosts"`
}

type warning struct {
	Code    problem.Code `json:"code"`
	Message string       `json:"message"`
}

type hostValues struct {
	State string `json:"state"`
}

type nodeValues struct {
	Name    string `json:"node_name"`
	Removed bool   `json:"removed"`
}

// change is a planned change to a cluster.
type change struct {
	*tfjson.Change
	before, after values
	secrets       secrets
}

func decodeChange(planned *tfjson.Change) (change, error) {
	c := change{Change: planned}
	var beforeMarks, afterMarks any
	if errors.Join(
		convert(c.Before, &c.before), convert(c.After, &c.after),
		convert(c.BeforeSensitive, &beforeMarks), convert(c.AfterSensitive, &afterMarks),
	) != nil {
		return c, errOtherRelease
	}
	c.secrets = slices.Concat(secretsOf(c.Before, beforeMarks, ""), secretsOf(c.After, afterMarks, ""))
	return c, nil
}

func convert[T any](from any, to *T) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}

// unknown reports whether any part of an attribute is known only after apply.
func (c change) unknown(attribute string) bool { return marked(field(c.AfterUnknown, attribute)) }

// Outputs are the attributes of a cluster that no configuration sets.
var Outputs = []string{
	"id", "distro", "engine_version", "package_digest", "endpoint", "cluster_ca_certificate", "kubeconfig",
	"nodes", "changes", "effects", "warnings", "disrupted_hosts", "unreachable_hosts", "applied_at",
}

// edited names the inputs that change or may change.
func (c change) edited() []string {
	before, _ := c.Before.(map[string]any)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(before)), func(name string) bool {
		return slices.Contains(Outputs, name) || !c.unknown(name) && reflect.DeepEqual(before[name], field(c.After, name))
	})
}

func field(object any, name string) any {
	fields, _ := object.(map[string]any)
	return fields[name]
}

// marked reports whether there is a true anywhere in a tree of marks.
func marked(marks any) bool {
	switch m := marks.(type) {
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(m)), marked)
	case []any:
		return slices.ContainsFunc(m, marked)
	}
	return marks == true
}
