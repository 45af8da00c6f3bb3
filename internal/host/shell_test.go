package host_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/remote"
)

// idle is an engine with no shell of its own.
type idle struct{}

func (idle) Name() string      { return "idle" }
func (idle) Detection() string { return "use_idle() { :; }" }
func (idle) Actions() string   { return "" }

// dropping is a connection that is cut right after the script, before any stdin.
type dropping struct{ remote.Conn }

func (dropping) Run(ctx context.Context, cmd remote.Command) error {
	return exec.CommandContext(ctx, "sh", "-c", cmd.Script).Run()
}

func TestFileIsReplacedWholeOrNotAtAll(t *testing.T) {
	const text = "it's 100%s \\n $whole\n\n"
	file := filepath.Join(t.TempDir(), "record")
	if err := host.NewShell(dropping{}, idle{}).Feed(t.Context(), []byte(text), "write_private", file); err != nil {
		t.Fatal(err)
	}
	full := host.NewShell(dropping{}, idle{}, "cat() { return 1; }")
	if full.Feed(t.Context(), []byte("other"), "write_private", file) == nil {
		t.Error("a write that failed was reported as done")
	}
	if got, err := os.ReadFile(file); string(got) != text {
		t.Errorf("the file holds %q (%v), want %q", got, err, text)
	}
	if _, err := os.Stat(file + ".new"); err == nil {
		t.Error("the failed write left its temporary file")
	}
}
