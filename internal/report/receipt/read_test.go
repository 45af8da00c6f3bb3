package receipt

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// sample is the receipt of a create on two test hosts, which a bad manifest
// stopped. Its addresses, operator and local path are replaced with examples.
func sample(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("testdata/failed-create.json")
	must(t, err)
	return string(text)
}

func TestReceiptReadsTheSameHoweverItWasSaved(t *testing.T) {
	text := sample(t)
	little, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
	must(t, err)
	big, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	must(t, err)
	for _, saved := range []string{text, "\ufeff" + text, little, big, strings.Replace(text, "{", `{"later": "field",`, 1)} {
		r, err := Read(strings.NewReader(saved))
		must(t, err)
		equal(t, encoded(t, r), text)
	}
}

func wrongInputs() map[string]string {
	const rest = `,"invocation":{},"outcome":{}}`
	return map[string]string{
		"PK\x03\x04\x14\x00":                                 "a binary plan",
		`{"format_version":"1.2","planned_values":{}}`:       "plan-summary",
		`{"@level":"info","@message":"x"}` + "\n{}":          "stream of plan -json",
		`{"version":4,"lineage":"x"}`:                        "state",
		`{"schemaVersion":"1.1","hosts":[`:                   "truncated",
		`{"schemaVersion":"2.0","hosts":{}}`:                 "schema version 2.0",
		`{"schemaVersion":2}`:                                "schemaVersion is not like",
		`{"schemaVersion":"1.1"}`:                            "without an invocation",
		`{"schemaVersion":"1.1","hosts":7` + rest:            "hosts cannot be a JSON number",
		`{"schemaVersion":"1.1"` + rest + `{"another":true}`: "more text after it",
		" \n":           "empty",
		"[]":            "not an object",
		"\nPlan: 1 add": "not JSON at line 2",
		"{\xff}":        "is not UTF-8",
		"{\x00}\x00":    "no byte order mark",
	}
}

func TestWrongInputIsNamed(t *testing.T) {
	for input, want := range wrongInputs() {
		if _, err := Read(strings.NewReader(input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", input, err, want)
		}
	}
}

// Whatever is accepted can be redacted, into a receipt with an alias for each host.
func FuzzRead(f *testing.F) {
	f.Add(sample(f))
	f.Add(cliReceipt)
	for input := range wrongInputs() {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		r, err := Read(strings.NewReader(input))
		if err != nil {
			return
		}
		public, err := Read(strings.NewReader(encoded(t, r.Redact(titles))))
		must(t, err)
		equal(t, len(public.Hosts), len(r.Hosts))
		for i, h := range public.Hosts {
			equal(t, strings.HasPrefix(h.Address, "host-"), r.Hosts[i].Address != "")
		}
	})
}
