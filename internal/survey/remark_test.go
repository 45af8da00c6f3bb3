package survey

import (
	"reflect"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
)

func TestOnlyOurOwnLabelsAndTaintsAreRemoved(t *testing.T) {
	taint := func(key, value string) cluster.Taint {
		return cluster.Taint{Key: key, Value: value, Effect: "NoSchedule"}
	}
	node := &Node{
		Labels:      map[string]string{"same": "1", "changed": "1", "ours": "1", "theirs": "1"},
		Taints:      []cluster.Taint{taint("same", "1"), taint("changed", "1"), taint("ours", ""), taint("theirs", "")},
		Annotations: map[string]string{OwnedLabels: "same ours gone", OwnedTaints: "ours:NoSchedule"},
	}
	got := node.Remark(map[string]string{"same": "1", "changed": "2", "empty": ""}, []cluster.Taint{taint("same", "1"), taint("changed", "2")})
	want := Remarking{
		SetLabels: []string{"changed", "empty"}, RemovedLabels: []string{"ours"}, SetTaints: 1, RemovedTaints: 1,
		Taints: []cluster.Taint{taint("same", "1"), taint("theirs", ""), taint("changed", "2")},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%+v", got)
	}
}
