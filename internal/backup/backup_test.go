package backup

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"filippo.io/age"

	"terraform-provider-cargoship/internal/cluster"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func says(t *testing.T, what string, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		t.Errorf("%s: got %v, want %q", what, err, text)
	}
}

func sealed(data []byte) []byte {
	sum := sha256.Sum256(data)
	return append(data, sum[:]...)
}

func contents(uid string, day int, snapshot []byte) Contents {
	return Contents{
		Description: Description{
			Cluster: "a_b", UID: uid, Taken: time.Date(2030, 1, day, 0, 0, 0, 0, time.UTC), Distro: "k3s", Version: "v1.33.4+k3s1", CA: "ca",
			Nodes: []Node{{"c1", "192.0.2.1", cluster.Controller}},
		},
		Keys: []Key{{"/etc/token", []byte("token")}}, Data: []Source{sourceOf(EtcdFile, snapshot)},
	}
}

func place(t *testing.T, keep int) (cluster.Backup, string) {
	key := must(age.GenerateX25519Identity())
	return cluster.Backup{To: filepath.Join(t.TempDir(), "new dir"), Recipients: []string{key.Recipient().String()}, Keep: keep}, key.String()
}

func TestEveryFormatOpensWhole(t *testing.T) {
	to, identity := place(t, 0)
	want := contents("uid", 1, sealed([]byte("data")))
	for location, identity := range map[string]string{
		must(Save(t.Context(), to, want)): identity, "testdata/format-1.backup": string(must(os.ReadFile("testdata/format-1.key"))),
	} {
		r, data := must(Open(t.Context(), location, identity)), map[string]string{}
		keys := must(r.Unpack(func(name string, content io.Reader) error {
			data[name] = string(must(io.ReadAll(content)))
			return nil
		}))
		r.Close()
		if want.Format = r.Format; !reflect.DeepEqual(r.Description, want.Description) || !reflect.DeepEqual(keys, want.Keys) ||
			!reflect.DeepEqual(data, map[string]string{EtcdFile: string(sealed([]byte("data")))}) {
			t.Errorf("%s has %+v, %q and %q", location, r.Description, keys, data)
		}
	}
}

func TestNoCutOrChangePasses(t *testing.T) {
	to, identity := place(t, 0)
	data := make([]byte, 200_000)
	rand.Read(data)
	whole := must(os.ReadFile(must(Save(t.Context(), to, contents("uid", 1, sealed(data))))))
	// Counting from the end, and from the start by age's chunks.
	places := []int{0, 1, len(whole) - 1, len(whole) - 16, len(whole) - 17}
	for at := bytes.Index(whole, []byte("\n--- ")) + 65; at < len(whole); at += 64<<10 + 16 {
		places = append(places, at-1, at, at+1)
	}
	for _, at := range places {
		changed := bytes.Clone(whole)
		changed[at] ^= 1
		for what, content := range map[string][]byte{"cut": whole[:at], "changed": changed, "lengthened": append(bytes.Clone(whole), 0)} {
			file := filepath.Join(to.To, "bad")
			says(t, what, os.WriteFile(file, content, 0o600), "")
			if _, err := Inspect(t.Context(), file, identity, true); err == nil {
				t.Errorf("%s at %d of %d, it passes", what, at, len(whole))
			}
		}
	}
}

func TestKeysAsPeopleSaveThem(t *testing.T) {
	to, identity := place(t, 0)
	to.Recipients[0] = " " + to.Recipients[0] + "\r\n"
	location := must(Save(t.Context(), to, contents("uid", 1, sealed(nil))))
	for text, want := range map[string]string{
		"\ufeff# created: today\r\n  " + identity + " \r\n\r\n":       "",
		must(age.GenerateX25519Identity()).String() + "\n" + identity: "",
		must(age.GenerateX25519Identity()).String():                   "for other keys",
		"": "no identity", "key.txt": "not the text of an age key", identity[:40]: "not the text of an age key",
	} {
		_, err := Inspect(t.Context(), location, text, true)
		says(t, "identity", err, want)
	}
	for text, want := range map[string]string{identity: "it is a private key", "": "not an age public key", "age1x": "not an age public key"} {
		says(t, "recipient", CheckRecipient(text), want)
	}
}

func TestPrunesOnlyItsOwnAndOnlyAfterAWholeOne(t *testing.T) {
	to, _ := place(t, 2)
	days := func() (all []int) {
		for _, e := range must(List(t.Context(), to.To)) {
			all = append(all, e.Taken.Day())
		}
		return all
	}
	must(Save(t.Context(), to, contents("theirs", 1, sealed(nil))))
	for _, day := range []int{5, 6, 7, 2} { // the last by a clock that is behind
		must(Save(t.Context(), to, contents("ours", day, sealed(nil))))
	}
	broken := contents("ours", 9, make([]byte, 64))
	_, err := Save(t.Context(), to, broken)
	says(t, "damaged snapshot", err, "does not match its own checksum")
	broken.Data[0].Copy = func(io.Writer) error { return errors.New("connection lost") }
	_, err = Save(t.Context(), to, broken)
	says(t, "lost connection", err, "connection lost")
	if got, files := days(), must(os.ReadDir(to.To)); !reflect.DeepEqual(got, []int{7, 2, 1}) || len(files) != 3 {
		t.Errorf("left the days %v in %d files", got, len(files))
	}
}

func TestPlaces(t *testing.T) {
	for text, want := range map[string]string{
		"backups": "", "s3://b": "", "s3://b/p/?endpoint=http://localhost:1&region=r": "", "s3://b?endpoint=localhost": "",
		" ": "it is empty", "https://b/p": "give a path", "s3://localhost:9000/b": "?endpoint=", "s3://id:hunter2@b": "holds credentials",
		"s3://b?secret=hunter2": "only endpoint and region", "s3://b?endpoint=http://id:hunter2@localhost": "not a server's URL",
	} {
		err := CheckPlace(text)
		if says(t, text, err, want); err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%v quotes a secret", err)
		}
	}
	const url = "s3://backups/a%20b/c.backup?endpoint=http://localhost:1"
	if s, name, err := locate(url); err != nil || name != "c.backup" || s.location(name) != url {
		t.Errorf("%s is %q in %v (%v)", url, name, s, err)
	}
}
