package engine

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"testing/iotest"

	"terraform-provider-cargoship/internal/facts"
)

func TestASealAgreesWithCksum(t *testing.T) {
	for _, size := range []int{0, 1, 7, 8, 255, 256, 4095, 4097, 70_001} {
		content := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(content)
		cmd := exec.Command("cksum")
		cmd.Stdin = bytes.NewReader(content)
		said, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		upload, err := io.ReadAll(sealed(iotest.HalfReader(bytes.NewReader(content)), ""))
		seal, whole := bytes.CutPrefix(upload, content)
		if want := facts.Digest(content) + " " + strings.TrimSpace(string(said)); err != nil || !whole || len(seal) != sealSize || strings.TrimSpace(string(seal)) != want {
			t.Errorf("%d bytes: seal %q, error %v; want %q", size, seal, err, want)
		}
	}
}

func TestContentThatIsNotThePackagesGetsNoSeal(t *testing.T) {
	upload, err := io.ReadAll(sealed(strings.NewReader("altered"), facts.Digest([]byte("genuine"))))
	if err == nil || string(upload) != "altered" {
		t.Errorf("got %q, %v", upload, err)
	}
}
