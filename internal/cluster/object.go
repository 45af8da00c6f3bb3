package cluster

import (
	"cmp"
	"fmt"
	"path"

	"terraform-provider-cargoship/internal/yamldoc"
)

// Object names a Kubernetes object.
type Object struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

// Objects lists what a manifest declares, looking inside lists.
func Objects(manifest []byte) ([]Object, error) {
	docs, err := yamldoc.ParseAll(manifest)
	if err != nil {
		return nil, err
	}
	var objects []Object
	for i := 0; i < len(docs); i++ {
		if items, ok := docs[i]["items"].([]any); ok && docs[i]["kind"] == "List" {
			for _, item := range items {
				doc, _ := item.(yamldoc.Map)
				docs = append(docs, doc)
			}
			continue
		}
		text := func(keys ...string) string {
			s, _ := yamldoc.Get(docs[i], keys...).(string)
			return s
		}
		o := Object{text("apiVersion"), text("kind"), text("metadata", "namespace"), text("metadata", "name")}
		if o.APIVersion == "" || o.Kind == "" || o.Name == "" {
			return nil, fmt.Errorf("document %d is not a Kubernetes object: it needs apiVersion, kind and metadata.name", i+1)
		}
		objects = append(objects, o)
	}
	return objects, nil
}

// Same reports whether o and p are one object, whichever API version names it.
func (o Object) Same(p Object) bool { return o.identity() == p.identity() }

func (o Object) identity() Object {
	o.APIVersion, _ = path.Split(o.APIVersion)
	o.Namespace = cmp.Or(o.Namespace, "default")
	return o
}
