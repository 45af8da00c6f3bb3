package values

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/BurntSushi/toml"
	"github.com/Masterminds/sprig/v3"

	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/yamldoc"
)

var (
	unrepeatable = strings.Fields(`ago now date dateInZone date_in_zone htmlDate htmlDateInZone toDate mustToDate
		randAlpha randAlphaNum randAscii randNumeric randBytes randInt shuffle uuidv4 bcrypt htpasswd encryptAES
		genPrivateKey genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey`)
	outward = []string{"env", "expandEnv", "expandenv", "getHostByName"}
)

// refusal says why a function is missing, if that is on purpose.
func refusal(function string) string {
	switch {
	case slices.Contains(unrepeatable, function):
		return "its result is random or depends on the clock, so every plan would differ; pass the result in as a value"
	case slices.Contains(outward, function):
		return "a template cannot read the environment or the network; pass the result in as a value"
	}
	return ""
}

func functions() template.FuncMap {
	funcs := sprig.TxtFuncMap()
	maps.DeleteFunc(funcs, func(name string, _ any) bool { return refusal(name) != "" })
	maps.Copy(funcs, template.FuncMap{
		"toYaml":        yamldoc.Fragment,
		"mustToYaml":    yamldoc.Fragment,
		"toYamlPretty":  yamldoc.Fragment,
		"fromYaml":      decoder[yamldoc.Map](yamldoc.Decode),
		"mustFromYaml":  decoder[yamldoc.Map](yamldoc.Decode),
		"fromYamlArray": decoder[[]any](yamldoc.Decode),
		"fromJsonArray": decoder[[]any](json.Unmarshal),
		"fromToml":      decoder[yamldoc.Map](toml.Unmarshal),
		"toToml":        toTOML,
		// Sprig's own go in Go's map order, which changes from run to run.
		"keys":   sortedKeys,
		"values": valuesByKey,
	})
	return funcs
}

func toTOML(value any) (string, error) {
	text, err := toml.Marshal(value)
	return string(text), err
}

func decoder[Result any](decode func([]byte, any) error) func(string) (Result, error) {
	return func(text string) (Result, error) {
		var result Result
		err := decode([]byte(text), &result)
		return result, err
	}
}

func sortedKeys(dicts ...yamldoc.Map) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func valuesByKey(dict yamldoc.Map) []any {
	return collection.Map(sortedKeys(dict), func(key string) any { return dict[key] })
}
