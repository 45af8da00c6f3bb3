package tarfile

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhatADownloadLeavesInsteadIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"version https://git-lfs.github.com/spec/v1\noid sha256:00\n": "Git LFS", "<!DOCTYPE html><title>Sign in</title>": "web page", "<?xml version=\"1.0\"?><Error/>": "web page",
	} {
		if err := Walk(t.Context(), strings.NewReader(text), nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: %v, want a word of %s", text, err, want)
		}
	}
}
