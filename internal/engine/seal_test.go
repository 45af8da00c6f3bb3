package engine

import (
	"io"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/facts"
)

func TestContentThatIsNotThePackagesGetsNoSeal(t *testing.T) {
	upload, err := io.ReadAll(sealed(strings.NewReader("altered"), facts.Digest([]byte("genuine"))))
	if err == nil || string(upload) != "altered" {
		t.Errorf("got %q, %v", upload, err)
	}
}
