package engine

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/bundle"
)

func TestAFileBelowAnotherIsRefused(t *testing.T) {
	def := bundle.Definition{Metadata: bundle.Metadata{Name: "test", Architecture: "amd64"}}
	def.Spec.Type, def.Spec.Version, def.Spec.Config.Files = "k3s", "1.33.4-k3s1", []bundle.FileSpec{{Target: "/etc/x"}, {Target: "/etc/x/y/z"}}
	p, err := bundle.New(def, bundle.NewEntry("files/0/x", []byte("x")), bundle.NewEntry("files/1/z", []byte("z")))
	if err == nil {
		err = CheckPackage(p).Err()
	}
	if !strings.Contains(fmt.Sprint(err), "/etc/x is a file, and /etc/x/y/z") {
		t.Errorf("got %v", err)
	}
}
