package survey

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
)

// here runs a probe on this machine, with its record elsewhere.
type here struct {
	remote.Conn
	record string
}

func (here) HostKey() string               { return "" }
func (here) BastionKey() remote.BastionKey { return "" }

func (h here) Run(ctx context.Context, cmd remote.Command) error {
	sh := exec.CommandContext(ctx, "sh", "-c", strings.Replace(cmd.Script, remote.Quote(record.Path), remote.Quote(h.record), 1))
	sh.Stdout = cmd.Stdout
	return sh.Run()
}

func TestARecordOnOneLineStillListsItsFiles(t *testing.T) {
	dir := t.TempDir()
	file, conn := filepath.Join(dir, "file"), here{record: filepath.Join(dir, "record.json")}
	text, err := json.Marshal(record.Record{Format: record.Format, Files: []record.File{{Kind: record.KindConfig, Path: file}}})
	must(t, errors.Join(err, os.WriteFile(file, []byte("text\n\n"), 0o600), os.WriteFile(conn.record, text, 0o600)))
	h, err := NewProber().Host(t.Context(), conn)
	must(t, err)
	if got := string(h.Files[file].Content); got != "text\n\n" {
		t.Errorf("the file reads as %q", got)
	}
}
