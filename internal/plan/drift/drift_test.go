package drift

import (
	"io/fs"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

func TestFilesDifferByMeaningAndMode(t *testing.T) {
	have := func(text string, mode fs.FileMode) survey.File {
		return survey.File{Content: []byte(text), SHA256: digest.Sum(text), Mode: mode}
	}
	want := []distro.File{{Path: "image", Source: "id", Mode: 0o600}}
	for _, path := range []string{"same", "missing", "edited.yaml", "spaced.yaml", "spaced.toml", "mode"} {
		want = append(want, distro.Rendered(path, record.KindConfig, 0o600, []byte("a: 1")))
	}
	var got []string
	for _, f := range Files(want, &survey.Host{
		Files: map[string]survey.File{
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
