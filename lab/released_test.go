package lab

import (
	"strings"
	"testing"
)

func TestAReleaseMissingFromHistoryIsAnError(t *testing.T) {
	emptyCache(t)
	missing := Released{Version: "9.9.9", Commit: strings.Repeat("1", 40)}
	_, err := missing.Provider(t.Context())
	if err == nil || !strings.Contains(err.Error(), missing.Commit+", which this checkout lacks") {
		t.Errorf("got %v, want the commit named as missing", err)
	}
}
