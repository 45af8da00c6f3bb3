package host

import (
	"io"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/digest"
)

func TestContentThatIsNotThePackagesGetsNoSeal(t *testing.T) {
	upload, err := io.ReadAll(sealed(strings.NewReader("altered"), digest.Sum("genuine")))
	if err == nil || string(upload) != "altered" {
		t.Errorf("got %q, %v", upload, err)
	}
}
