package drift

import (
	"testing"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

func TestADiffShowsOnlyAllowedValuesAndTheHostsOwn(t *testing.T) {
	for _, c := range []struct {
		name, path, have, want, diff string
		edited, wasSecret, isSecret  bool
	}{
		{name: "a changed key, and its neighbour", have: "a: hush\nb: old\n", want: "a: hush\nb: new\n", diff: " a: (hidden)\n-b: (hidden)\n+b: (hidden)"},
		{name: "an allowed key", have: "maxPods: 50\n", want: "maxPods: 60\n", diff: "-maxPods: 50\n+maxPods: 60"},
		{name: "flags", have: "kubelet-arg: [max-pods=50, x=hush]\n", want: "kubelet-arg: [max-pods=60, x=hush]\n",
			diff: " kubelet-arg:\n-  - max-pods=50\n+  - max-pods=60\n   - x=(hidden)"},
		{name: "kubeadm's flags", have: "extraArgs: [{name: x, value: old}]\n", want: "extraArgs: [{name: x, value: new}]\n",
			diff: "   - name: x\n-    value: (hidden)\n+    value: (hidden)"},
		{name: "text of several lines", have: "a: \"v: 1\\nb: 2\"\n", want: "a: \"v: 2\\nb: 2\"\n", diff: "-a: (hidden)\n+a: (hidden)"},
		{name: "variables", path: "environment", have: "A='hush'\n", want: "A='hush'\nPROXY='http://new'\n", diff: " A=(hidden)\n+PROXY=(hidden)"},
		{name: "base64", path: "ca.crt", have: "aHVzaA==\n", want: "bmV3==\n", diff: "-(hidden)\n+(hidden)"},
		{name: "an edit on the host", have: "a: hush\nb: theirs\n", want: "a: hush\nb: ours\n", edited: true, diff: " a: (hidden)\n-b: theirs\n+b: (hidden)"},
		{name: "an edit that extends ours", have: "a: hush,more\n", want: "a: hush\n", edited: true, diff: "-a: (hidden)\n+a: (hidden)"},
		{name: "a secret put there on the host", have: "password: hunter2\n", want: "{}\n", edited: true, diff: "-password: <redacted>"},
		{name: "a file that held a write-only value", have: "v: 2\n", want: "v: 1\n", wasSecret: true},
		{name: "a file that holds one", have: "v: 2\n", want: "v: 1\n", isSecret: true},
	} {
		if c.path == "" {
			c.path = "config.yaml"
		}
		f := distro.Rendered(c.path, record.KindConfig, 0o600, []byte(c.want))
		f.Secret = c.isSecret
		written := record.File{Path: f.Path, Secret: c.wasSecret}
		if c.edited {
			written.Source, written.SHA256 = f.Source, f.Source
		}
		host := &survey.Host{Files: map[string]survey.File{f.Path: {Content: []byte(c.have)}}, Record: &record.Record{Files: []record.File{written}}}
		if got := Files([]distro.File{f}, host)[0].Diff(); got != c.diff {
			t.Errorf("%s:\n%s\nwant:\n%s", c.name, got, c.diff)
		}
	}
}
