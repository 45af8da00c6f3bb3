package survey

import (
	"encoding/json"
	"fmt"
	"slices"
)

// itemsOf reads a list from the API.
func itemsOf[Item any](text []byte) ([]Item, error) {
	var list struct{ Items []Item }
	if err := json.Unmarshal(text, &list); err != nil {
		return nil, fmt.Errorf("reading the API's answer: %w", err)
	}
	return list.Items, nil
}

type metadata struct {
	Name, Namespace, UID, ResourceVersion string
	Labels, Annotations                   map[string]string
}

type condition struct{ Type, Status, Reason, Message string }

type conditions []condition

func (all conditions) hold(name string) bool {
	return slices.ContainsFunc(all, func(c condition) bool { return c.Type == name && c.Status == "True" })
}

type containerStatus struct {
	RestartCount int
	State        struct{ Waiting struct{ Reason string } }
}
