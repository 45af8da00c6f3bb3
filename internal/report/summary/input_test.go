package summary

import (
	"bytes"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

func TestPlansSavedByPowerShellAreRead(t *testing.T) {
	plan := bytes.ReplaceAll(readFile(t, "tofu/upgrade.json"), []byte("\n"), []byte("\r\n"))
	for name, e := range map[string]encoding.Encoding{
		"UTF-8 with BOM":    unicode.UTF8BOM,
		"UTF-16LE with BOM": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE with BOM": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		saved, err := e.NewEncoder().Bytes(plan)
		if err != nil {
			t.Fatal(err)
		}
		if got := summarise(t, saved).Markdown(); got != summarise(t, plan).Markdown() {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestWrongInputIsNamedWithWhatToDo(t *testing.T) {
	plan := string(readFile(t, "tofu/no-op.json"))
	edited := func(old, text string) string { return strings.Replace(plan, old, text, 1) }
	const show = "tofu show -json tfplan"
	for _, c := range []struct{ input, got, advice string }{
		{" \n", "empty", show},
		{"PK\x03\x04\x14\x00", "binary plan", show},
		{`{"@level":"info","type":"version"}` + "\n" + `{"@level":"info"}`, "log stream", show},
		{plan[:len(plan)/2], "truncated", show},
		{`{"a": oops}`, "not JSON at line 1", show},
		{plan + plan, "more text after it", show},
		{"OpenTofu will perform the following actions:", "not JSON", show},
		{`{"version":4,"lineage":"x"}`, "state file", show},
		{`{"lineage":"x","encrypted_data":"eA=="}`, "encrypted", show},
		{`{"format_version":"1.0","values":{}}`, "the state", show},
		{`{"format_version":"1.0"}`, "the state", show},
		{`{}`, "not a plan", show},
		{`{"format_version":"1.2","resource_changes":7}`, "not laid out as a plan", show},
		{`{"format_version":"1.2","resource_changes":[null]}`, "empty resource change", show},
		{"[command]tofu-bin show -json\n" + plan, "wrapper", "tofu_wrapper"},
		{edited(`"errored":false`, `"errored":true`), "plan that failed", "plan again"},
		{edited(`"format_version":"1.2"`, `"format_version":"2.0"`), `format "2.0"`, "newer release"},
		{edited(`["no-op"]`, `["rebuild"]`), "rebuild", "newer release"},
		{strings.ReplaceAll(plan, `"unreachable_hosts":[]`, `"unreachable_hosts":7`), "attributes", "release that made the plan"},
		{strings.ReplaceAll(string(readFile(t, "tofu/removal.json")), `"effects"`, `"other"`), "attributes", "release that made the plan"},
	} {
		_, err := Read(strings.NewReader(c.input))
		if err == nil || !strings.Contains(err.Error(), c.got) || !strings.Contains(err.Error(), c.advice) {
			t.Errorf("got %v, want %q and %q", err, c.got, c.advice)
		}
	}
}
