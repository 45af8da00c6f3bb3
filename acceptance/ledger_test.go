//go:build lab

package acceptance

import (
	"flag"
	"net/url"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
)

// ledger is the directory in which a soak notes each part that has passed, so that it can be run in pieces.
func ledger() string { return os.Getenv("ACCEPTANCE_LEDGER") }

func entryOf(part string) string { return filepath.Join(ledger(), url.PathEscape(part)) }

func hasPassed(part string) bool {
	_, err := os.Stat(entryOf(part))
	return ledger() != "" && err == nil
}

func notePassed(t *testing.T, part string) {
	t.Helper()
	if ledger() != "" {
		writeFile(t, entryOf(part), "", 0o644)
	}
}

// once skips a test that the ledger has, and enters one that passes whole.
func once(t *testing.T) {
	t.Helper()
	if hasPassed(t.Name()) {
		t.Skip("has passed, by " + entryOf(t.Name()))
	}
	narrowed := strings.Count(flag.Lookup("test.run").Value.String(), "/") > strings.Count(t.Name(), "/")
	t.Cleanup(func() {
		// A test that panics counts as failed only once its cleanups have run.
		panicking := strings.Contains(string(debug.Stack()), "\npanic(")
		if !t.Failed() && !t.Skipped() && !narrowed && !panicking {
			notePassed(t, t.Name())
		}
	})
}
