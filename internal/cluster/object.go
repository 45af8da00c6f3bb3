package cluster

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/collection"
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
	docs, err := documents(manifest)
	if err != nil {
		return nil, err
	}
	var objects []Object
	for i, doc := range docs {
		o := objectOf(doc)
		if o.APIVersion == "" || o.Kind == "" || o.Name == "" {
			return nil, fmt.Errorf("document %d is not a Kubernetes object: it needs apiVersion, kind and metadata.name", i+1)
		}
		objects = append(objects, o)
	}
	return objects, nil
}

// documents are those of a manifest, with the items of each list in its place.
func documents(manifest []byte) ([]yamldoc.Map, error) {
	docs, err := yamldoc.ParseAll(manifest)
	var flat []yamldoc.Map
	for i := 0; i < len(docs); i++ {
		items, isList := docs[i]["items"].([]any)
		if !isList || !strings.HasSuffix(objectOf(docs[i]).Kind, "List") {
			flat = append(flat, docs[i])
			continue
		}
		for _, item := range items {
			doc, _ := item.(yamldoc.Map)
			docs = append(docs, doc)
		}
	}
	return flat, err
}

func objectOf(doc yamldoc.Map) Object {
	text := func(keys ...string) string {
		s, _ := yamldoc.Get(doc, keys...).(string)
		return s
	}
	return Object{text("apiVersion"), text("kind"), text("metadata", "namespace"), text("metadata", "name")}
}

// Document is a manifest that names the object, and says nothing else of it.
func (o Object) Document() []byte {
	text, _ := json.Marshal(yamldoc.Map{ // it holds only text
		"apiVersion": o.APIVersion, "kind": o.Kind, "metadata": yamldoc.Map{"name": o.Name, "namespace": o.Namespace},
	})
	return text
}

func (o Object) String() string { return o.Kind + " " + path.Join(o.Namespace, o.Name) }

func (o Object) is(group string, kinds ...string) bool {
	return o.Group() == group && slices.Contains(kinds, o.Kind)
}

// HoldsData reports whether deleting the object would take data along that no manifest can bring back.
func (o Object) HoldsData() bool {
	return o.is("", "Namespace", "PersistentVolumeClaim", "PersistentVolume") || o.is("apiextensions.k8s.io", "CustomResourceDefinition")
}

// Transient reports whether the object is one that goes by itself once it has served, and must not be made again.
func (o Object) Transient() bool {
	return o.is("batch", "Job") || o.is("certificates.k8s.io", "CertificateSigningRequest") || o.Kind == "Event" ||
		o.is("", "Secret") && strings.HasPrefix(o.Name, "bootstrap-token-")
}

// Defines reports whether applying the object may bring new kinds, or new fields of them.
func (o Object) Defines() bool {
	return o.ShapesChart() || o.is("apiextensions.k8s.io", "CustomResourceDefinition") || o.is("apiregistration.k8s.io", "APIService")
}

// Group is the object's API group, which is empty for the core one.
func (o Object) Group() string { return strings.TrimSuffix(o.identity().APIVersion, "/") }

// IsChart reports whether the object is a Helm release of k3s or RKE2, which goes when it does.
func (o Object) IsChart() bool { return o.is("helm.cattle.io", "HelmChart") }

// ShapesChart reports whether a change to the object upgrades the Helm release of its name.
func (o Object) ShapesChart() bool { return o.is("helm.cattle.io", "HelmChart", "HelmChartConfig") }

// ChartsOf names the HelmChart that each of these objects shapes, if it does.
func ChartsOf(objects []Object) (charts []Object) {
	for _, o := range objects {
		if o.ShapesChart() {
			charts = append(charts, Object{o.APIVersion, "HelmChart", cmp.Or(o.Namespace, "default"), o.Name})
		}
	}
	return charts
}

// Without is the objects that are not among others.
func Without(objects, others []Object) []Object {
	return slices.DeleteFunc(slices.Clone(objects), func(o Object) bool { return slices.ContainsFunc(others, o.Same) })
}

// Same reports whether o and p are one object, whichever API version names it.
func (o Object) Same(p Object) bool { return o.identity() == p.identity() }

func (o Object) identity() Object {
	o.APIVersion, _ = path.Split(o.APIVersion)
	o.Namespace = cmp.Or(o.Namespace, "default")
	return o
}

// NamesOf lists objects for people.
func NamesOf(objects []Object) string {
	return strings.Join(collection.Map(objects, Object.String), ", ")
}
