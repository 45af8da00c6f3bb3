package survey

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/record"
)

func TestARejectionNamesFieldsAndQuotesNoValue(t *testing.T) {
	for answer, want := range map[string]string{
		`failed to create typed patch object (a/b; apps/v1, Kind=Deployment): .spec.containers[name="hunter2"].imag: field not declared in schema`: "spec.containers[].imag is no known field",
		`(a/b; /v1, Kind=Secret): .stringData.password: expected string, got &value.valueUnstructured{Value:hunter2}`:                              "stringData.password must be of type string",
		`The Service "a" is invalid: spec.ports[0].port: Invalid value: "hunter2": must be between 1 and 65535`:                                    "spec.ports[0].port: Invalid value",
		"The Pod \"a\" is invalid: \n* spec.a: Required value\n* spec.b: Unsupported value: \"hunter2\"":                                           "spec.a: Required value; spec.b: Unsupported value",
		`Error from server (Forbidden): pods "a" is forbidden: error looking up service account a/b: serviceaccount "b" not found`:                 "",
		`The connection to the server was refused`: "",
	} {
		if got := strings.Join(rejectionOf(Draft{}, answer).Reasons, "; "); got != want {
			t.Errorf("%s\ngot %q, want %q", answer, got, want)
		}
	}
}

func TestADryRunFindsEachDraftThatFails(t *testing.T) {
	const fake = `section() { echo "$2"; }; kube() { ! grep -q bad; }; first=0; probe_drafts "$@"`
	out, err := exec.Command("sh", "-c", dryRunScript+fake, "sh", "a", "bad", "b", "c", "d", "bad", "bad").Output()
	if got := strings.Fields(string(out)); err != nil || !slices.Equal(got, []string{"1", "5", "6"}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAnObjectIsMissingOnlyIfTheAPIAnsweredWhole(t *testing.T) {
	h := &Host{Files: map[string]File{"/m": {SHA256: "s"}}, Record: &record.Record{Manifests: []record.Manifest{{File: "/m", Source: "s", Objects: []cluster.Object{
		{APIVersion: "v1", Kind: "ConfigMap", Name: "a"}, {APIVersion: "v1", Kind: "ConfigMap", Namespace: "other", Name: "a"},
		{APIVersion: "v1", Kind: "Namespace", Namespace: "ignored", Name: "n"},
	}}}}}
	for complaints, want := range map[string]string{"\n": "ConfigMap other/a", "no matches for kind\n": "ConfigMap other/a", "connection refused\n": ""} {
		s := sections{"manifests": []byte("/m\n"), "objects": []byte("v1 ConfigMap default a\nv1 Namespace <none> n\n"), "complaints": []byte(complaints)}
		if got := cluster.NamesOf(parsePresence(s).Missing(h)); got != want {
			t.Errorf("%q: got %q, want %q", complaints, got, want)
		}
	}
}

func TestOnlyPodsThatADrainAsksAboutAreKept(t *testing.T) {
	got := parsePods(sections{"pods": []byte(`n|a/bare|Running||||
n|a/done|Succeeded||||
n|a/going|Running|2030-01-01T00:00:00Z|||
n|a/kept|Running||ReplicaSet||
n|a/scratch|Running||ReplicaSet|{}|
n|a/daemon|Running||DaemonSet|{}|
n|a/static|Running||||1f
`)})
	if want := []Pod{{Name: "a/bare", Node: "n", Bare: true}, {Name: "a/scratch", Node: "n", HasEmptyDir: true}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestSocketsAreReadAsTheKernelPrintsThem(t *testing.T) {
	for text, want := range map[string]string{"0100007F:192B": "127.0.0.1:6443", "00000000000000000000000000000000:280A": "[::]:10250"} {
		if got, ok := parseSocket(text); !ok || got.String() != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}
