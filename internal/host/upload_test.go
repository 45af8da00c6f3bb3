package host

import (
	"io"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/survey"
)

func TestContentThatIsNotThePackagesGetsNoSeal(t *testing.T) {
	upload, err := io.ReadAll(sealed(strings.NewReader("altered"), survey.Digest([]byte("genuine"))))
	if err == nil || string(upload) != "altered" {
		t.Errorf("got %q, %v", upload, err)
	}
}
