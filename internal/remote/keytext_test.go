//go:build unix

package remote

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
)

func TestAKeyWorksHoweverItWasSaved(t *testing.T) {
	private := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	block, err := ssh.MarshalPrivateKey(private, "")
	if err != nil {
		t.Fatal(err)
	}
	clean := string(pem.EncodeToMemory(block))
	for form, text := range map[string]string{
		"clean": clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "no final newline": strings.TrimSpace(clean), "a byte order mark": "\ufeff" + clean,
		"indented": "  " + strings.ReplaceAll(clean, "\n", "\n  "), "joined": strings.ReplaceAll(clean, "\n", " "), "escaped": strings.ReplaceAll(clean, "\n", `\n`),
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "key")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		k := &keyring{}
		id, err := k.file(path)
		if err != nil || id.signer == nil || !bytes.Contains(id.public.Marshal(), private[32:]) {
			t.Fatalf("%s: %v", form, err)
		}
		args, stop, err := k.identityArgs(dir, path)
		if err != nil || slices.Contains(args, path) != (form == "clean") {
			t.Errorf("%s: ssh gets %q (%v), and can read only a clean file", form, args, err)
		}
		stop()
	}
	for text, want := range map[string]string{"PuTTY-User-Key-File-3: ssh-ed25519\n": "puttygen", "~/.ssh/id_ed25519": "key_path", " \n": "empty"} {
		if _, err := (&keyring{privateKey: text}).configured(""); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: %v, want a word of %s", text, err, want)
		}
	}
}

func FuzzKeyText(f *testing.F) {
	f.Add(newKey().pem())
	f.Add(newKey().text())
	f.Fuzz(func(t *testing.T, text string) {
		if id, err := new(keyring).parse("the key", []byte(text)); err == nil && id.signer != nil && id.public == nil {
			t.Error("a key has no public half")
		}
		if p, err := parsePin(text); err == nil && !strings.HasPrefix(p.fingerprint, "SHA256:") {
			t.Errorf("a pin has the fingerprint %q", p.fingerprint)
		}
	})
}
