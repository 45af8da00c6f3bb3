package cluster

import (
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/redact"
)

// Taint is a Kubernetes node taint.
type Taint struct {
	Key    string `json:"key" yaml:"key"`
	Value  string `json:"value,omitempty" yaml:"value,omitempty"`
	Effect string `json:"effect" yaml:"effect"`
	// TimeAdded is the API server's, carried so that rewriting a node's
	// taints does not restart the eviction clock of those that are not ours.
	TimeAdded string `json:"timeAdded,omitempty" yaml:"-"`
}

// ParseTaint reads "key=value:Effect" or "key:Effect".
func ParseTaint(s string) (Taint, error) {
	pair, effect, _ := strings.Cut(s, ":")
	if !slices.Contains([]string{"NoSchedule", "PreferNoSchedule", "NoExecute"}, effect) {
		return Taint{}, redact.Refuse(s, "is not a taint: write key=value:Effect or key:Effect, where Effect is NoSchedule, PreferNoSchedule or NoExecute")
	}
	key, value, _ := strings.Cut(pair, "=")
	if err := CheckLabelKey(key); err != nil {
		return Taint{}, err
	}
	if err := CheckLabelValue(value); err != nil {
		return Taint{}, err
	}
	return Taint{Key: key, Value: value, Effect: effect}, nil
}

// ID is what Kubernetes allows only once on a node: the key and the effect.
func (t Taint) ID() string { return t.Key + ":" + t.Effect }

func (t Taint) String() string {
	if t.Value == "" {
		return t.ID()
	}
	return t.Key + "=" + t.Value + ":" + t.Effect
}
