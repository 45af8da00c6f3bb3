package systemd

import (
	"slices"
	"strings"
	"testing"
)

func TestCommandIsWhatSystemdWouldRun(t *testing.T) {
	for name, tc := range map[string]struct{ unit, dropIn, env, want string }{
		"continued lines that end in a blank one": {unit: "ExecStart=/k3s \\\n    server \\\n\t'--disable' \\\n\t'a b' \\\n\n", want: "/k3s|server|--disable|a b"},
		"a comment between them":                  {unit: "ExecStart=/k3s \\\n#\t--old \\\n  --new", want: "/k3s|--new"},
		"a drop-in replaces it":                   {unit: "ExecStart=/k3s server", dropIn: "ExecStart=\nExecStart=/k3s agent", want: "/k3s|agent"},
		"a variable is split":                     {unit: "Environment=\"A=-x -y\"\nExecStart=/k3s $A $UNSET", want: "/k3s|-x|-y"},
		"one in braces is not":                    {unit: "Environment=\"A=x y\"\nExecStart=/k3s --a=${A} $$A", want: "/k3s|--a=x y|$A"},
		"a file wins":                             {unit: "EnvironmentFile=-/etc/default/%N\nEnvironment=A=1\nExecStart=/k3s $A", env: "#A=3\r\nA=\"-x \\\n-y\"\n", want: "/k3s|-x|-y"},
		"an unquoted value":                       {unit: "EnvironmentFile=/etc/default/%N\nExecStart=/k3s $A$$", env: "A=\n", want: "/k3s|$A$"},
	} {
		files := map[string]string{"/u/k3s.service": "[Service]\n" + tc.unit + "\n", "/u/a.conf": "[Service]\n" + tc.dropIn + "\n", "/etc/default/k3s": tc.env}
		s, err := Read([]string{"/u/k3s.service", "/u/a.conf"}, func(path string) []byte { return []byte(files[path]) })
		if got := strings.Join(s.Command(), "|"); err != nil || got != tc.want {
			t.Errorf("%s: got %q (%v), want %q", name, got, err, tc.want)
		}
	}
}

func TestOverrideKeepsEachWord(t *testing.T) {
	words := []string{"/k3s", "server", "--label", `a "b" \c`, "$EXTRA", "", "x=<5%"}
	s, err := Read([]string{"u"}, func(string) []byte { return Override(words) })
	if err != nil || !slices.Equal(s.Words, words) {
		t.Errorf("got %q (%v)", s.Words, err)
	}
}

func TestFlagsTakeTheirValues(t *testing.T) {
	var got []string
	for _, f := range Flags(strings.Fields("k3s server --debug --disable traefik -d=/data --kubelet-arg --max-pods=5 --selinux $MORE")) {
		got = append(got, f.Name+":"+f.Value)
	}
	if want := ": : debug:true disable:traefik d:/data kubelet-arg:--max-pods=5 selinux:true :"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzUnit(f *testing.F) {
	f.Add("[Service]\nEnvironmentFile=/e\nExecStart=/k3s \\\n '-a' $A ${A}\n", "A='b c'\n")
	f.Fuzz(func(t *testing.T, unit, environment string) {
		s, _ := Read([]string{"/u"}, func(path string) []byte { return []byte(map[string]string{"/u": unit, "/e": environment}[path]) })
		var words []string
		for _, flag := range Flags(s.Command()) {
			words = append(words, flag.Words...)
		}
		if !slices.Equal(words, s.Command()) {
			t.Errorf("the flags of %q are %q", s.Command(), words)
		}
	})
}
