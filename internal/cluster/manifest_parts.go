package cluster

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"terraform-provider-cargoship/internal/yamldoc"
)

const (
	// maxObject is what etcd takes in one request.
	maxObject = 1536 << 10
	// MaxData is what a ConfigMap or a Secret may hold.
	MaxData = 1 << 20
)

// Part is one object of a manifest, with its text.
type Part struct {
	Object
	yamldoc.Document
}

// Parts splits a manifest that has been validated.
func Parts(manifest string) (parts []Part) {
	docs, _ := yamldoc.Documents([]byte(manifest))
	for i := 0; i < len(docs); i++ {
		var doc yamldoc.Map
		_ = docs[i].Decode(&doc) // it is a mapping
		if o := objectOf(doc); strings.HasSuffix(o.Kind, "List") && doc["items"] != nil {
			docs = append(docs, docs[i].Items("items")...)
		} else {
			parts = append(parts, Part{o, docs[i]})
		}
	}
	return parts
}

// Changed lists the objects of a manifest that the earlier ones lack, or declare otherwise.
func Changed(manifest string, earlier ...string) (changed []Object) {
	was := map[Object]yamldoc.Map{}
	for _, text := range earlier {
		docs, _ := documents([]byte(text)) // it was applied
		for _, doc := range docs {
			was[objectOf(doc).identity()] = doc
		}
	}
	docs, _ := documents([]byte(manifest)) // it has been validated
	for _, doc := range docs {
		if !reflect.DeepEqual(was[objectOf(doc).identity()], doc) {
			changed = append(changed, objectOf(doc))
		}
	}
	return changed
}

// Oversized is an object that is beyond a limit, both in bytes.
type Oversized struct {
	Object
	Size, Limit int
}

// TooLarge finds the objects of a manifest that a cluster would not store. A dry run does not reach etcd, and so passes some.
func TooLarge(manifest string) (found []Oversized) {
	if len(manifest) <= MaxData {
		return nil
	}
	docs, _ := documents([]byte(manifest)) // it has been validated
	for _, doc := range docs {
		text, _ := json.Marshal(doc) // a document has only what JSON has
		o := Oversized{objectOf(doc), len(text), maxObject}
		if o.is("", "ConfigMap", "Secret") {
			o.Size, o.Limit = dataSize(doc), MaxData
		}
		// The engine copies a chart into a ConfigMap.
		if chart, _ := yamldoc.Get(doc, "spec", "chartContent").(string); o.IsChart() && len(chart) > MaxData {
			o.Size, o.Limit = len(chart), MaxData
		}
		if o.Size > o.Limit {
			found = append(found, o)
		}
	}
	return found
}

func dataSize(doc yamldoc.Map) (size int) {
	for _, field := range []string{"data", "stringData", "binaryData"} {
		values, _ := doc[field].(yamldoc.Map)
		for _, value := range values {
			if text := fmt.Sprint(value); field == "binaryData" || field == "data" && objectOf(doc).Kind == "Secret" {
				size += base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(text, "=\n")))
			} else {
				size += len(text)
			}
		}
	}
	return size
}
