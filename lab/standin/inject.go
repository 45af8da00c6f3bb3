//go:build linux

package main

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gopkg.in/yaml.v3"
)

// injectSettings has RKE2 write settings of the cluster into the HelmCharts of all its manifests, skipped or not.
func (s *server) injectSettings() error {
	if s.product != rke2 {
		return nil
	}
	settings := object{"global.rke2DataDir": s.data(""), "global.clusterCIDR": s.critical()["cluster-cidr"]}
	return filepath.WalkDir(s.data("server/manifests"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !listed(".yaml .yml", filepath.Ext(path)) {
			return err
		}
		var out bytes.Buffer
		documents, encoder, changed := yaml.NewDecoder(strings.NewReader(content(path))), yaml.NewEncoder(&out), false
		for doc := (object{}); documents.Decode(&doc) == nil; doc = (object{}) {
			changed = inject(doc, settings) || changed
			err = errors.Join(err, encoder.Encode(doc))
		}
		if !changed {
			return err
		}
		return errors.Join(err, os.WriteFile(path, out.Bytes(), 0o600))
	})
}

func inject(doc, settings object) (changed bool) {
	metadata, _ := doc["metadata"].(object)
	annotations, _ := metadata["annotations"].(object)
	spec, _ := doc["spec"].(object)
	if doc["kind"] != "HelmChart" || spec == nil || annotations["rke2.cattle.io/inject-cluster-config"] == "false" {
		return false
	}
	set, _ := spec["set"].(object)
	if set == nil {
		set = object{}
	}
	for key, value := range settings {
		changed, set[key] = changed || set[key] != value, value
	}
	spec["set"] = set
	return changed
}
