package cluster

import (
	"fmt"
	"slices"
	"testing"
)

// rereads fails unless what a parser accepts means the same once it has been written again.
func rereads[T fmt.Stringer](t *testing.T, text string, parse func(string) (T, error)) {
	value, err := parse(text)
	if err != nil {
		return
	}
	if again, err := parse(value.String()); err != nil || again.String() != value.String() {
		t.Errorf("%q is written as %q, which reads as %q, %v", text, value, again, err)
	}
}

func FuzzAttributes(f *testing.F) {
	for _, seed := range []string{"a/b=c:NoSchedule", "80-443", "192.0.2.0/24", "fd00::1-fd00::9"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rereads(t, text, ParseTaint)
		rereads(t, text, ParsePorts)
		rereads(t, text, ParseAddresses)
	})
}

func FuzzManifest(f *testing.F) {
	f.Add("apiVersion: v1\nkind: List\nitems: [&a {apiVersion: v1, kind: Secret, metadata: {name: a}}, *a]\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		objects, _ := Objects([]byte(text))
		if slices.ContainsFunc(objects, func(o Object) bool { return o.Kind == "" || o.Name == "" }) {
			t.Errorf("%q has %v", text, objects)
		}
	})
}
