package drift

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/redact"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Hidden stands for a value that a diff does not show.
const Hidden = "(hidden)"

// shownKeys are the settings whose values a diff shows. A provider is not told
// which inputs are sensitive, so all others are hidden.
var shownKeys = strings.Fields(`apiVersion kind kubernetesVersion node-name node-ip advertiseAddress cluster-init v debug
	max-pods maxPods event-ttl cgroupDriver failSwapOn protect-kernel-defaults protectKernelDefaults write-kubeconfig-mode
	disable cni flannel-backend profile selinux secrets-encryption sandbox_image SystemdCgroup skip_verify insecure_skip_verify
	etcd-snapshot-retention etcd-snapshot-compress audit-log-maxsize audit-log-maxbackup audit-log-maxage`)

var (
	hunkHeader  = regexp.MustCompile(`^@@ .*`)
	assignment  = regexp.MustCompile(`^(\s*-*([\w.-]+)\s*=\s*)(.*)$`)
	placeholder = regexp.MustCompile(`hidden-\d+-value`)
)

// Diff shows the changed lines of a configuration file whose content is in
// hand. A file that holds or held a write-only value has none.
func (f File) Diff() string {
	if f.Have == nil || f.Want.Kind != record.KindConfig || f.Secret || f.InEffect {
		return ""
	}
	v := veil{numbers: map[string]int{}}
	want := v.cover(f.Want.Path, f.Want.Content)
	v.closed = f.Edited
	have := v.cover(f.Want.Path, f.Have)
	unified, err := udiff.ToUnified("", "", have, udiff.Lines(have, want), 1)
	if err != nil {
		return ""
	}
	var lines []string
	for i, line := range strings.Split(strings.TrimRight(unified, "\n"), "\n") {
		if i > 2 { // past the two headers and the first hunk's
			lines = append(lines, hunkHeader.ReplaceAllString(line, "..."))
		}
	}
	return redact.Text(placeholder.ReplaceAllString(strings.Join(lines, "\n"), Hidden))
}

// veil puts a numbered placeholder for each value, so that lines still compare as they did.
type veil struct {
	numbers map[string]int
	// closed is set once all values of the configuration are numbered. Others are the host's own.
	closed bool
}

func (v veil) hide(value string) string {
	if _, known := v.numbers[value]; !known {
		if v.closed && !v.holdsPartOf(value) {
			return value
		}
		v.numbers[value] = len(v.numbers)
	}
	return fmt.Sprintf("hidden-%d-value", v.numbers[value])
}

// holdsPartOf reports whether an edit has left a hidden value inside a longer one.
func (v veil) holdsPartOf(value string) bool {
	for hidden := range v.numbers {
		if hidden = strings.Trim(hidden, `'"`); len(hidden) > 3 && strings.Contains(value, hidden) {
			return true
		}
	}
	return false
}

// cover hides a file's values. It lays YAML out in one way, so that only differences of meaning show.
func (v veil) cover(name string, text []byte) string {
	var out strings.Builder
	docs, err := yamldoc.ParseAll(text)
	if err != nil || path.Ext(name) != ".yaml" {
		for line := range strings.Lines(string(text)) {
			out.WriteString(v.setting(strings.TrimSuffix(line, "\n")) + "\n")
		}
		return out.String()
	}
	for _, doc := range slices.DeleteFunc(docs, func(doc yamldoc.Map) bool { return len(doc) == 0 }) {
		laidOut, _ := yamldoc.Marshal(v.value("", doc)) // it has just been parsed
		out.Write(laidOut)
	}
	return strings.TrimPrefix(out.String(), "---\n")
}

// setting covers "name=value" but for its name, and any other text whole.
func (v veil) setting(text string) string {
	parts := assignment.FindStringSubmatch(text)
	switch {
	case strings.TrimSpace(text) == "", parts != nil && slices.Contains(shownKeys, parts[2]):
		return text
	case parts == nil || strings.Trim(parts[3], "=") == "": // base64 ends so
		return v.hide(text)
	}
	return parts[1] + v.hide(parts[3])
}

func (v veil) value(key string, value any) any {
	switch typed := value.(type) {
	case nil:
		return nil
	case []any:
		items := make([]any, len(typed))
		for i, item := range typed {
			items[i] = v.value(key, item)
		}
		return items
	case yamldoc.Map:
		covered := yamldoc.Map{}
		for name, item := range typed {
			covered[name] = v.value(name, item)
		}
		// kubeadm writes a flag as a name and a value.
		if flag, named := typed["name"].(string); named && key == "extraArgs" {
			covered["name"], covered["value"] = flag, v.value(flag, typed["value"])
		}
		return covered
	}
	switch {
	case slices.Contains(shownKeys, key):
		return value
	case strings.HasSuffix(strings.TrimSuffix(key, "+"), "-arg"):
		return v.setting(fmt.Sprint(value))
	}
	return v.hide(fmt.Sprint(value))
}
