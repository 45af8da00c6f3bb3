package remote

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"terraform-provider-cargoship/internal/bom"
)

// maxKeyFile is far above any key, and any known_hosts.
const maxKeyFile = 64 << 20

// readKeyFile reads a file of keys as text.
func readKeyFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxKeyFile+1))
	if len(data) > maxKeyFile {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, maxKeyFile>>20)
	}
	return data, err
}

var (
	armoured = regexp.MustCompile(`(?s)(-----BEGIN [A-Z ]+KEY-----)(.*?)(-----END [A-Z ]+KEY-----)`)
	// Only an encrypted key of the old kind has these.
	keyHeader = regexp.MustCompile(`Proc-Type: \S+|DEK-Info: \S+`)
)

// tidyKey lays a private key out as ssh-keygen does, whatever has become of its lines on the way through editors and secret stores.
func tidyKey(data []byte) []byte {
	text := strings.NewReplacer(`\r`, "\n", `\n`, "\n").Replace(string(bom.Decode(data)))
	parts := armoured.FindStringSubmatch(text)
	if parts == nil {
		return []byte(text)
	}
	lines := append([]string{parts[1]}, keyHeader.FindAllString(parts[2], -1)...)
	if len(lines) > 1 {
		lines = append(lines, "")
	}
	lines = append(lines, strings.Fields(keyHeader.ReplaceAllString(parts[2], ""))...)
	return []byte(strings.Join(append(lines, parts[3], ""), "\n"))
}

// notAKey says what was given in place of a private key, if that can be told.
func notAKey(data []byte) string {
	switch text := strings.TrimSpace(string(data)); {
	case strings.HasPrefix(text, "PuTTY-User-Key-File"):
		return "it is in PuTTY's format; convert it with puttygen -O private-openssh"
	case text == "":
		return "it is empty"
	case !strings.Contains(text, "\n") && !strings.Contains(text, "PRIVATE KEY") && strings.ContainsAny(text[:1], "/~."):
		return "it looks like a path; give that in key_path, or its content with file()"
	}
	return ""
}
