package host

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// gnuOnly are the uses of a utility that uutils or BusyBox lacks, or takes otherwise.
var gnuOnly = map[string]string{
	`\bsync +[^- ]`:       "uutils flushes every file system and reports no error; use sync -d for a file, and sync -f for a directory",
	`\btruncate -s *[-+]`: "BusyBox takes no relative size, and uutils 0.2 reads a negative one as an option",
	` -printf `:           "the find of BusyBox has no -printf",
	`\bsed +-[a-zA-Z]*z`:  "the sed of BusyBox has no -z",
	`\bcksum\b`:           "Debian's BusyBox has no cksum; use same_content",
}

func TestScriptsKeepToWhatGNUUutilsAndBusyBoxShare(t *testing.T) {
	comment := regexp.MustCompile(`(?m)^\s*#.*$`)
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".sh" {
			return err
		}
		script, err := os.ReadFile(path)
		for use, why := range gnuOnly {
			for _, line := range regexp.MustCompile(`.*`+use+`.*`).FindAll(comment.ReplaceAll(script, nil), -1) {
				t.Errorf("%s: %s:\n%s", path, why, line)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
