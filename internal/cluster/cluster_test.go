package cluster

import (
	"cmp"
	"slices"
	"strings"
	"testing"
)

func TestVersionsAreOrderedAndSpelledAsHostsReportThem(t *testing.T) {
	ascending := [][2]string{
		{"1.9.0", "v1.9.0"}, {"1.35.3-rc.2", "v1.35.3-rc.2"}, {"1.35.3-rc.10", "v1.35.3-rc.10"}, {"v1.35.3", "v1.35.3"},
		{"1.35.4-rke2r1", "v1.35.4+rke2r1"}, {"v1.35.4-rc1+rke2r3", "v1.35.4-rc1+rke2r3"}, {"1.36.0-k3s2", "v1.36.0+k3s2"}, {"1.36.0+k3s10", "v1.36.0+k3s10"},
	}
	for i, a := range ascending {
		v, err := ParseVersion(a[0])
		if err != nil || v.String() != a[1] {
			t.Errorf("%s: %s, %v", a[0], v, err)
		}
		for j, b := range ascending {
			if o, _ := ParseVersion(b[1]); v.Compare(o) != cmp.Compare(i, j) {
				t.Errorf("%s against %s: %d", v, o, v.Compare(o))
			}
		}
	}
}

func TestTextIsAcceptedOnlyInItsForm(t *testing.T) {
	for name, c := range map[string]struct {
		check     func(string) error
		good, bad []string
	}{
		"version": {func(s string) error { _, err := ParseVersion(s); return err }, []string{"1.2.3"}, []string{"", "1.2", "latest", "1.2.3-k3s"}},
		"taint": {func(s string) error { _, err := ParseTaint(s); return err }, []string{"a:NoExecute"},
			[]string{"a=b", "a:Never", ":NoSchedule", "a=b c:NoSchedule"}},
		"name":   {CheckName, []string{"a", "a-1", strings.Repeat("a", 63)}, []string{"", "A", "-a", "a.b", strings.Repeat("a", 64)}},
		"node":   {CheckNodeName, []string{"W1.test"}, []string{"", "a_b", "a..b"}},
		"server": {CheckServerName, []string{"::1", "127.0.0.1", "API.test"}, []string{"https://a", "a:6443", "[::1]", "*.a"}},
		"SAN":    {CheckSAN, []string{"*.a.test"}, []string{"*", "a.*.test"}},
		"IP":     {CheckIP, []string{"::1"}, []string{"a", "::1%lo", "127.0.0.1/8"}},
		"key":    {CheckLabelKey, []string{"a.test/B_c"}, []string{"", "/a", "a/", "a/b/c"}},
		"value":  {CheckLabelValue, []string{"", "A.b"}, []string{"a b", "-a"}},
	} {
		for _, text := range slices.Concat(c.good, c.bad) {
			if err := c.check(text); (err == nil) != slices.Contains(c.good, text) {
				t.Errorf("%s %q: %v", name, text, err)
			}
		}
	}
}

func TestATaintIsWrittenAsItWasRead(t *testing.T) {
	for _, text := range []string{"a.test/b=c:NoSchedule", "a:PreferNoSchedule"} {
		if taint, err := ParseTaint(text); err != nil || taint.String() != text {
			t.Errorf("%s: %s, %v", text, taint, err)
		}
	}
}

func TestRecallGoesByKeyAndThenByAVacatedAddress(t *testing.T) {
	memory := Memory{Hosts: []Remembered{{Key: "a", Place: "one"}, {Key: "b", Place: "two"}}}
	for entries, want := range map[string]string{
		"x=ONE": "a", "a=two b=one": "a b", "a=three": "a", "a=": "a", "x=": "-", "a=three x=one": "a -",
	} {
		var hosts []Host
		for entry := range strings.FieldsSeq(entries) {
			var h Host
			h.Key, h.Target.Address, _ = strings.Cut(entry, "=")
			hosts = append(hosts, h)
		}
		var got []string
		for _, h := range hosts {
			got = append(got, cmp.Or(memory.Recall(hosts)[h.Key], &Remembered{Key: "-"}).Key)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: %v, want %s", entries, got, want)
		}
	}
}

func TestObjectsAreFoundInsideLists(t *testing.T) {
	got, err := Objects([]byte("{apiVersion: v1, kind: List, items: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}}]}"))
	if err != nil || len(got) != 1 {
		t.Fatal(got, err)
	}
	if !got[0].Same(Object{"apps/v2", "Deployment", "default", "a"}) || got[0].Same(Object{"other/v1", "Deployment", "", "a"}) {
		t.Error("an object is the same across versions, and not across groups")
	}
	for _, bad := range []string{"{apiVersion: v1, kind: Pod}", "{kind: List, items: [3]}", "a: ["} {
		if _, err := Objects([]byte(bad)); err == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
}

func TestLabelsMergeWithAProfilesAndTaintsReplace(t *testing.T) {
	profile := Settings{Labels: map[string]string{"a": "1", "b": "1"}, Taints: []Taint{{Key: "t"}}}
	got := Settings{Labels: map[string]string{"b": "2"}}.Over(profile)
	if got.Labels["a"]+got.Labels["b"]+profile.Labels["b"] != "121" || len(got.Taints) != 1 || len(Settings{Taints: []Taint{}}.Over(profile).Taints) != 0 {
		t.Errorf("%+v", got)
	}
}

func FuzzVersion(f *testing.F) {
	for _, seed := range []string{"1.35.3-k3s1", "v1.35.3+rke2r1", "v1.34.0-rc.1", "1.2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, err := ParseVersion(text)
		if again, errAgain := ParseVersion(v.String()); err == nil && (errAgain != nil || again != v || v.Compare(again) != 0) {
			t.Errorf("%q is %v, which reads back as %v (%v)", text, v, again, errAgain)
		}
	})
}
