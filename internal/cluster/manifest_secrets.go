package cluster

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-cargoship/internal/yamldoc"
)

// secretFields are where a Secret keeps its values.
var secretFields = []string{"data", "stringData"}

// CheckNoSecrets refuses a manifest with a Secret that holds anything.
func CheckNoSecrets(manifest string) error {
	docs, err := documents([]byte(manifest))
	for _, doc := range docs {
		holds := func(field string) bool {
			values, isMap := doc[field].(yamldoc.Map)
			return len(values) > 0 || !isMap && doc[field] != nil
		}
		if o := objectOf(doc); o.is("", "Secret") && slices.ContainsFunc(secretFields, holds) {
			return fmt.Errorf("%s holds data, and manifests is shown in plans and stored in state. Move this entry to manifests_wo, under the same name", o)
		}
	}
	return err
}

// CheckSecrets finds the values of Secrets that the API would reject, and quote as it does.
func CheckSecrets(manifest string) error {
	docs, err := documents([]byte(manifest))
	for _, doc := range slices.DeleteFunc(docs, func(doc yamldoc.Map) bool { return !objectOf(doc).is("", "Secret") }) {
		for _, field := range secretFields {
			values, isMap := doc[field].(yamldoc.Map)
			if !isMap && doc[field] != nil {
				return fmt.Errorf("%s: %s must be a mapping", objectOf(doc), field)
			}
			for _, key := range slices.Sorted(maps.Keys(values)) {
				text, isText := values[key].(string)
				if !isText && values[key] != nil {
					return fmt.Errorf("%s: YAML does not read %s.%s as text; put its value in quotes", objectOf(doc), field, key)
				}
				if _, err := base64.StdEncoding.DecodeString(text); err != nil && field == "data" {
					return fmt.Errorf("%s: data.%s is not base64; encode it, or move it to stringData", objectOf(doc), key)
				}
			}
		}
	}
	return err
}

// payloads are the parts of a manifest's objects that do not just name them.
func payloads(manifest string) []any {
	docs, _ := documents([]byte(manifest)) // it has been validated
	var parts []any
	for _, doc := range docs {
		for field, value := range doc {
			if !slices.Contains([]string{"apiVersion", "kind", "metadata", "type"}, field) {
				parts = append(parts, value)
			}
		}
	}
	return parts
}

// outline is a manifest that names the same objects, and changes with the stand-in alone.
func outline(manifest, standIn string) string {
	objects, _ := Objects([]byte(manifest)) // it has been validated
	text := fmt.Sprintf("# %q\n", standIn)
	for _, o := range objects {
		text += fmt.Sprintf("---\n%s\n", o.Document())
	}
	return text
}
