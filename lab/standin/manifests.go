//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

const (
	addonsPath = "/apis/k3s.cattle.io/v1/namespaces/kube-system/addons/"
	// objectsKey is the Addon annotation that lists the API paths of a file's objects.
	objectsKey = "standin/objects"
)

func (s *server) createCRDs(ctx context.Context) error {
	for kind, group := range map[string]string{"Addon": "k3s.cattle.io", "HelmChart": "helm.cattle.io", "HelmChartConfig": "helm.cattle.io"} {
		plural, schema := strings.ToLower(kind)+"s", object{"type": "object", "x-kubernetes-preserve-unknown-fields": true}
		if group == "helm.cattle.io" {
			schema["properties"] = object{"spec": object{
				"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": object{"valuesContent": object{"type": "string"}},
			}}
		}
		if s.api.get(ctx, "/apis/"+group+"/v1/"+plural+"?limit=1", nil) == nil {
			continue
		}
		if err := unless(http.StatusConflict, s.api.post(ctx, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", object{
			"metadata": object{"name": plural + "." + group},
			"spec": object{
				"group": group, "scope": "Namespaced", "names": object{"kind": kind, "plural": plural},
				"versions": []object{{"name": "v1", "served": true, "storage": true, "schema": object{"openAPIV3Schema": schema}}},
			},
		}, nil)); err != nil {
			return err
		}
	}
	return nil
}

// shipManifests rewrites the engine's own files, whatever became of them.
func (s *server) shipManifests() (err error) {
	for name := range strings.FieldsSeq(s.pick("coredns local-storage traefik", "rke2-canal rke2-coredns rke2-ingress-nginx")) {
		text := "apiVersion: helm.cattle.io/v1\nkind: HelmChart\nmetadata:\n  name: %s\n  namespace: kube-system\nspec:\n  version: %q\n"
		if listed("coredns local-storage", name) {
			text = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\n  namespace: kube-system\ndata:\n  version: %q\n"
		}
		if text = fmt.Sprintf(text, name, kubernetesVersion); name == "rke2-canal" {
			text += "  bootstrap: true\n  chartContent: " + canalChart() + "\n"
		}
		if !slices.Contains(s.split("disable"), name) {
			err = errors.Join(err, write(s.data("server/manifests/"+name+".yaml"), text))
		}
	}
	return err
}

// deployer applies the manifests directory. It never notices that a file has gone.
type deployer struct {
	*server
	// applied holds each file's checksum as of its last success since the start.
	applied map[string]string
}

func (d deployer) scan(ctx context.Context) error {
	var errs []error
	err := filepath.WalkDir(d.data("server/manifests"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") ||
			!listed(".yaml .yml .json", filepath.Ext(path)) || exists(path+".skip") {
			return err
		}
		if err := d.deploy(ctx, path); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", path, err))
		}
		return nil
	})
	return errors.Join(append(errs, err)...)
}

func (d deployer) deploy(ctx context.Context, path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	text, disabled := string(data), slices.Contains(d.split("disable"), name)
	if disabled {
		text = ""
	} else if d.applied[path] == digest(text) {
		return nil
	}
	var addon resource
	err = d.api.get(ctx, addonsPath+name, &addon)
	if hasStatus(err, http.StatusNotFound) {
		err = d.api.apply(ctx, addonsPath+name, object{"apiVersion": "k3s.cattle.io/v1", "kind": "Addon", "metadata": object{"name": name}})
	}
	if err != nil {
		return err
	}
	objects, err := d.applyAll(ctx, name, text)
	if err != nil {
		return err
	}
	for old := range strings.FieldsSeq(addon.Metadata.Annotations[objectsKey]) {
		if !slices.Contains(objects, old) {
			if err := d.api.remove(ctx, old); err != nil {
				return err
			}
		}
	}
	if disabled {
		return errors.Join(d.api.remove(ctx, addonsPath+name), os.Remove(path))
	}
	err = d.api.patch(ctx, addonsPath+name, object{
		"metadata": object{"annotations": object{objectsKey: strings.Join(objects, " ")}},
		"spec":     object{"source": path, "checksum": digest(text)},
	})
	if err == nil {
		d.applied[path] = digest(text)
	}
	return err
}

// applyAll returns the API paths of the objects it applied.
func (d deployer) applyAll(ctx context.Context, addon, text string) ([]string, error) {
	var paths []string
	for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc object
		if err := documents.Decode(&doc); errors.Is(err, io.EOF) {
			return paths, nil
		} else if err != nil {
			return nil, err
		}
		if len(doc) == 0 {
			continue
		}
		path, err := d.locate(ctx, doc)
		if err == nil {
			err = d.api.apply(ctx, path, doc)
		}
		if err == nil {
			err = d.api.patch(ctx, path, object{"metadata": object{"annotations": object{
				"objectset.rio.cattle.io/owner-name": addon, "objectset.rio.cattle.io/owner-namespace": "kube-system",
				"objectset.rio.cattle.io/owner-gvk": "k3s.cattle.io/v1, Kind=Addon",
			}}})
		}
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
}

func (d deployer) locate(ctx context.Context, doc object) (string, error) {
	version, _ := doc["apiVersion"].(string)
	metadata, _ := doc["metadata"].(object)
	name, _ := metadata["name"].(string)
	namespace, _ := metadata["namespace"].(string)
	base := "/apis/" + version
	if version == "v1" {
		base = "/api/v1"
	}
	var served struct {
		Resources []struct {
			Name, Kind string
			Namespaced bool
		}
	}
	if err := d.api.get(ctx, base, &served); err != nil {
		return "", err
	}
	for _, r := range served.Resources {
		if r.Kind == doc["kind"] && !strings.Contains(r.Name, "/") {
			if r.Namespaced {
				base += "/namespaces/" + cmp.Or(namespace, "default")
			}
			return base + "/" + r.Name + "/" + name, nil
		}
	}
	return "", fmt.Errorf("no matches for kind %v in version %s", doc["kind"], version)
}
