package yamldoc

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestEverySavedFormReadsTheSame(t *testing.T) {
	const clean = "name: café\ntext: |\n  a\n  b\nlist: [1, true]\n"
	want := Map{"name": "café", "text": "a\nb\n", "list": []any{1, true}}
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for name, text := range map[string]string{
		"clean":    clean,
		"BOM":      "\xef\xbb\xbf---\n" + clean,
		"CRLF":     strings.ReplaceAll(clean, "\n", "\r\n"),
		"markers":  "# note\n---\n" + clean + "---\n",
		"UTF-16LE": utf16(unicode.LittleEndian),
		"UTF-16BE": utf16(unicode.BigEndian),
	} {
		if got, err := Parse([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %#v, %v", name, got, err)
		}
	}
}

func TestKeysAndDatesStayText(t *testing.T) {
	got, err := Parse([]byte("base: &b {1.10: a, true: b, null: c}\nmore: {<<: *b, &n 5: 2024-01-02}\nn: *n\n"))
	want := Map{
		"base": Map{"1.10": "a", "true": "b", "null": "c"},
		"more": Map{"1.10": "a", "true": "b", "null": "c", "5": "2024-01-02"},
		"n":    5,
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %#v, %v", got, err)
	}
}

func TestEmptyDocumentsAreSkipped(t *testing.T) {
	for _, text := range []string{"", "# note\n", "---\n", "null"} {
		if got, err := Parse([]byte(text)); got != nil || err != nil {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	got, err := ParseAll([]byte("---\n---\na: 1\n---\n# note\n---\nb: 2\n"))
	if want := []Map{{"a": 1}, {"b": 2}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestBadYAMLNamesItsCause(t *testing.T) {
	var laughs, keys strings.Builder
	laughs.WriteString("a0: &a0 [x]\n")
	for i := range 12 {
		fmt.Fprintf(&laughs, "a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	for i := range MaxKeys + 1 {
		fmt.Fprintf(&keys, "k%d: 1\n", i)
	}
	for _, c := range []struct{ text, want string }{
		{"a: 1\n\tb: 2\n", "line 2"},
		{"a: 1\na: 2\n", `line 2: key "a" is already defined at line 1`},
		{"a: 1\n---\nb: 2\n", "line 3: a second YAML document"},
		{"- a\n", "line 1: expected a mapping"},
		{"a: {{ .Values.x }}\n", "quote a value"},
		{"\xef\xbb\xbfa: 1\nb: caf\xe9\n", "line 2: the text is not UTF-8"},
		{"a: &a [*a]\n", "contains itself"},
		{"a: " + strings.Repeat("[", MaxDepth+1) + strings.Repeat("]", MaxDepth+1), "levels deep"},
		{laughs.String(), "aliases are expanded"},
		{"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 70) + "]", "aliases are expanded"},
		{keys.String(), "more than 10000 keys"},
		{strings.Repeat("#", MaxSize+1), "limit of 16 MiB"},
	} {
		if _, err := Parse([]byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestADiscreetErrorHasItsLineAndNoneOfTheInput(t *testing.T) {
	for text, line := range map[string]int{
		"hunter2: 1\nhunter2: 2": 2, "a: *hunter2": 0, "a: !!int hunter2": 0, "a: !!int \"`\\nhunter2\"": 0, "\nhunter2": 2, "a: 1\nb: @hunter2": 2,
	} {
		_, err := Parse([]byte(text))
		if e, ok := errors.AsType[Error](err); !ok || e.Line != line || strings.Contains(e.Discreet(), "hunter2") {
			t.Errorf("%q: got %#v", text, err)
		}
	}
}

func TestWhatPastingLeavesIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"a:\n  -\u00a0b\n": "line 2: this line has a no-break", "a:\n\u00a0\u00a0b: 1\n": "line 2: this line has a no-break",
		"a: 1\nb:\u00a02\n": "line 2: this line has a no-break", "a: 1\n```\n": "line 2: this line is a Markdown fence",
		"a: 10\u00a0kB, or see:\u00a0b\nb: '-\u00a0'\nc: |\n  ```\n  \u00a0\n": "<nil>",
	} {
		_, err := Parse([]byte(text))
		if err = cmp.Or(CheckTyped([]byte(text)), err); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}

func TestAnItemOfAListCanBeReadAlone(t *testing.T) {
	for _, list := range []string{
		"items:\n- {labels: &shared {app: web}}\n- {labels: *shared}",
		"items:\n- &first {labels: {app: web}}\n- *first",
		"items:\n- &first {labels: {app: web}}\n- {<<: *first}",
		"other: &all [{labels: {app: db}}, {labels: {app: web}}]\nitems: *all",
	} {
		docs, err := Documents([]byte(list))
		if err != nil {
			t.Fatal(err)
		}
		if items := docs[0].Items("items"); len(items) != 2 {
			t.Errorf("%q has %d items", list, len(items))
		} else if text := items[1].Text(); !Equal(text, []byte("labels: {app: web}")) {
			t.Errorf("the second item of %q is %q", list, text)
		}
	}
}
