package record

import (
	"reflect"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
)

func TestARecordIsReadAsItWasWritten(t *testing.T) {
	want := &Record{
		Format: Format, ClusterName: "prod", ClusterUID: "u", Created: true, State: Joined, NodeName: "c1", Role: cluster.Controller,
		Files:     []File{{Kind: KindConfig, Path: "/etc/a&b", Source: "s", SHA256: "h", Stamp: "1:2:3:4"}},
		Manifests: []Manifest{{File: "/m", Objects: []cluster.Object{{APIVersion: "v1", Kind: "Pod", Name: "p"}}}},
	}
	data, err := want.Marshal()
	if err != nil || !strings.Contains(string(data), "\"kind\": \"config\",\n      \"path\": \"/etc/a&b\",\n") {
		t.Fatalf("the probe could not read this: %s, %v", data, err)
	}
	if got, err := Parse(data); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestADamagedRecordOrAnotherFormatIsRefused(t *testing.T) {
	for text, want := range map[string]string{"": "damaged", `{"format": 1`: "damaged", "{}": "has format 0", `{"format": 99}`: "has format 99"} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}
