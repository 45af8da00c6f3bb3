package drift

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/record"
)

func TestOnlyOurOwnLabelsAndTaintsAreRemoved(t *testing.T) {
	taint := func(key, value string) cluster.Taint {
		return cluster.Taint{Key: key, Value: value, Effect: "NoSchedule"}
	}
	got := CompareLabels(cluster.Settings{
		Labels: map[string]string{"same": "1", "changed": "2", "empty": ""},
		Taints: []cluster.Taint{taint("same", "1"), taint("changed", "2")},
	}, &facts.Node{
		Labels:      map[string]string{"same": "1", "changed": "1", "ours": "1", "theirs": "1"},
		Taints:      []cluster.Taint{taint("same", "1"), taint("changed", "1"), taint("ours", ""), taint("theirs", "")},
		Annotations: map[string]string{facts.OwnedLabels: "same ours gone", facts.OwnedTaints: "ours:NoSchedule"},
	})
	want := "set label changed; set label empty; remove label ours; remove 1 taint; set 1 taint"
	if strings.Join(got.Changes, "; ") != want ||
		fmt.Sprint(got.Set, got.Remove, got.Taints) != "map[changed:2 empty:] [ours] [same=1:NoSchedule theirs:NoSchedule changed=2:NoSchedule]" {
		t.Errorf("%+v", got)
	}
}

func TestFilesDifferByMeaningAndMode(t *testing.T) {
	have := func(text string, mode fs.FileMode) facts.File {
		return facts.File{Content: []byte(text), SHA256: facts.Digest([]byte(text)), Mode: mode}
	}
	want := []distro.File{{Path: "image", Source: "id", Mode: 0o600}}
	for _, path := range []string{"same", "missing", "edited.yaml", "spaced.yaml", "spaced.toml", "mode"} {
		want = append(want, distro.Rendered(path, record.KindConfig, 0o600, []byte("a: 1")))
	}
	var got []string
	for _, f := range Files(want, &facts.Host{
		Files: map[string]facts.File{
			"image": {SHA256: "sum", Mode: 0o600}, "same": have("a: 1", 0o600), "edited.yaml": have("a: 2", 0o600), "theirs": {},
			"spaced.yaml": have("a:  1", 0o600), "spaced.toml": have("a:  1", 0o600), "mode": have("a: 1", 0o644),
		},
		Record: &record.Record{Files: []record.File{
			{Path: "image", Source: "id", SHA256: "sum"}, {Path: "old", Kind: record.KindConfig}, {Path: "kept", Kind: record.KindEngine},
		}},
	}, record.KindConfig) {
		got = append(got, f.Want.Path+"="+string(f.Reason))
	}
	if strings.Join(got, ", ") != "missing=missing, edited.yaml=out of sync, spaced.toml=out of sync, mode=wrong mode, old=stale" {
		t.Error(got)
	}
}

func TestManifestsAreNamedByWhatHappensToThem(t *testing.T) {
	want := distro.Desired{Manifests: []record.Manifest{{File: "new", Source: "1"}, {File: "same", Source: "1"}, {File: "unfinished", Source: "1"}}}
	r := &record.Record{Manifests: []record.Manifest{{File: "same", Source: "1"}, {File: "unfinished"}, {File: "old"}}}
	if got := fmt.Sprint(Manifests(want, nil, r, DroppedManifests(want, r))); got != "[+new ~unfinished -old]" {
		t.Error(got)
	}
}
