package run

import (
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
)

func manifestCases() []stepCase {
	object := func(name string) cluster.Object {
		return cluster.Object{APIVersion: "v1", Kind: "ConfigMap", Name: name}
	}
	applied := func(r *record.Record) {
		r.Manifests = []record.Manifest{{File: "/a", Source: "old", Objects: []cluster.Object{object("gone")}}, {File: "/dropped", Source: "old"}}
		r.Files = []record.File{{Path: "/a"}, {Path: "/dropped"}}
	}
	hushed := file("/b", record.KindManifest)
	hushed.Secret, hushed.Skip = true, true
	m := step.Manifests{
		Target: target(controller, applied), Added: []string{"/b"}, Changed: []string{"/a"}, Dropped: []string{"/dropped"},
		Files: []host.File{file("/a", record.KindManifest), hushed}, Stale: []string{"/dropped"},
		Delete: []cluster.Object{object("gone")}, Releases: []string{"db"},
		Wanted: []record.Manifest{{File: "/a", Source: "new", Objects: []cluster.Object{object("a")}}, {File: "/b", Source: "new"}},
	}
	const placed = "c1:probe_data c1:annotate displace mark save(joined) place "
	refusing := func(function, path, stderr string, times int) func(*world) {
		return answering(function, func(c call) (string, error) {
			if c.args[0] != path || times == 0 {
				return "", nil
			}
			times--
			return exits(1, stderr)(c)
		})
	}
	return []stepCase{{
		name: "protects, places, applies and only then deletes", step: m,
		calls: placed + "apply_manifest apply_manifest remove_files object_ids object_ids delete_object save(joined)",
		then: func(t *testing.T, w *world, r *record.Record, _ Result) {
			equal(t, r.Manifests, m.Wanted)
			equal(t, w.last("mark").args, []string{"/b.skip"})
			equal(t, w.last("delete_object").args[0], string(object("gone").Document()))
		},
	}, {
		name: "tries again one that needs a later one", step: m, given: refusing("apply_manifest", "/a", "no matches for kind", 1),
		calls: placed + "apply_manifest apply_manifest apply_manifest remove_files object_ids object_ids delete_object save(joined)",
	}, {
		name: "applies any that the record lacks", step: step.Manifests{Target: target(controller), Wanted: m.Wanted},
		calls: "save(joined) apply_manifest apply_manifest save(joined)",
		then:  func(t *testing.T, _ *world, r *record.Record, _ Result) { equal(t, r.Manifests, m.Wanted) },
	}, {
		name: "deletes nothing after a rejection, and orphans nothing", step: m, given: refusing("apply_manifest", "/a", "x is invalid", 1),
		calls: placed + "apply_manifest apply_manifest", fails: "applying /a: exit status 1: x is invalid",
		then: func(t *testing.T, _ *world, r *record.Record, _ Result) {
			equal(t, *r.Manifest("/a"), record.Manifest{File: "/a", Objects: []cluster.Object{object("gone"), object("a")}})
		},
	}, {
		name: "withholds the answer about a secret", step: m, given: refusing("apply_manifest", "/b", "aHVudGVy is invalid", 1),
		calls: placed + "apply_manifest apply_manifest", fails: "applying /b: kubectl failed (is invalid). Its answer may quote a secret",
	}, {
		name: "deletes nothing unless it knows what stays", step: m, given: refusing("object_ids", "/b", "aHVudGVy", 1),
		calls: placed + "apply_manifest apply_manifest remove_files object_ids object_ids", fails: "finding the objects of /b: kubectl failed (no known cause)",
	}, {
		name: "changes no chart whose data is not safe", step: m, given: answering("annotate", exits(1, "")),
		calls: "c1:probe_data c1:annotate", fails: "telling Helm to keep",
	}}
}
