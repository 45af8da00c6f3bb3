package cli

import (
	"strings"
	"testing"
)

func TestRedactReceiptPrintsOnlyAReceipt(t *testing.T) {
	code, stdout, stderr := run(t, "redact-receipt", "../report/receipt/testdata/failed-create.json")
	if code != 0 || !strings.Contains(stdout, `"redacted": true`) || strings.Contains(stdout, "192.0.2.") {
		t.Errorf("exit %d, %q, %q", code, stdout, stderr)
	}
	for file, want := range map[string]string{"cli.go": "cli.go: this is text that is not JSON", "-": "standard input: this is an empty file", "none": "no such file"} {
		if code, stdout, stderr := run(t, "redact-receipt", file); code != exitFailed || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit %d, %q, %q", file, code, stdout, stderr)
		}
	}
}
