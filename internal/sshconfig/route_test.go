package sshconfig

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// homeWith makes a home directory with these files in .ssh, and opens its configuration.
func homeWith(t testing.TB, files map[string]string) *File {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	for name, text := range files {
		path := filepath.Join(dir, ".ssh", name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return Open("")
}

func spelled(r *Route, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case r.Jump != nil:
		return spelled(r.Jump, nil) + " > " + spelled(&Route{User: r.User, Host: r.Host, Port: r.Port}, nil)
	}
	return strings.TrimSpace(fmt.Sprintf("%s@%s:%d %s", r.User, r.Host, r.Port, strings.Join(slices.Concat(r.IdentityFiles, r.Unheeded), "|")))
}

func TestTheRouteIsTheOneThatSSHWouldTake(t *testing.T) {
	for _, c := range []struct {
		name, config string
		wish         Wish
		want         string
	}{
		{"no entry", "Host other\nUser ops", Wish{}, "@c1:22"},
		{"the first value counts", "Host c? !c2\n\tHostName=%h.lan # ours\n  Port 2222\nHost *\nPort 1\nUser ops", Wish{}, "ops@c1.lan:2222"},
		{"one character", "Host c1? ?\nUser no\nHost \"c1\"\nUser 'ops'\nIdentityFile ~/my\\ key", Wish{}, "ops@c1:22 ~/my key"},
		{"a second pass", "Match final\nUser late\nHost c1\nHostName 192.0.2.1\nUser ops\nHost 192.0.2.*\nProxyJump j@gate", Wish{}, "j@gate:22 > ops@192.0.2.1:22"},
		{"no second pass", "Host c1\nHostName 192.0.2.1\nHost 192.0.2.*\nProxyJump j@gate", Wish{}, "@192.0.2.1:22"},
		{"what is stated wins", "Host c1\nUser ops\nPort 2222\nProxyCommand x", Wish{User: "me", Port: 22, Direct: true}, "me@c1:22"},
		{"as Windows saves it", "\ufeffHost c0\tc1\r\nUser\u00a0ops\r\nIdentityFile \"C:\\my keys\\%n\"\r\n", Wish{}, `ops@c1:22 C:\my keys\c1`},
		{"every key", "IdentityFile ~/a\nHost c1\nIdentityFile %h-%p-${SITE}", Wish{}, "@c1:22 ~/a|c1-22-eu"},
		{"included", "Include conf.d/* missing\nUser late", Wish{}, "ops@192.0.2.1:22"},
		{"included for another", "Host other\nInclude conf.d/*", Wish{}, "@c1:22"},
		{"one jump", "Host c1\nProxyJump gate\nHost gate\nHostName g.lan\nUser j", Wish{}, "j@g.lan:22 > @c1:22"},
		{"several", "Host c1\nProxyJump a@one:1,ssh://b@[::1]:2\nHost one\nProxyJump c@zero", Wish{}, "c@zero:22 > a@one:1 > b@::1:2 > @c1:22"},
		{"a jump host for all", "Host *\nProxyJump j@gate", Wish{}, "j@gate:22 > @c1:22"},
		{"an exception", "Host c1\nProxyJump none\nHost *\nProxyCommand x", Wish{}, "@c1:22"},
		{"Match", "Host c1\nHostName x.lan\nMatch host *.lan,y !originalhost c2\nUser ops\nMatch user ops\nPort 2", Wish{}, "ops@x.lan:2"},
		{"a Match for another", "Match host c2 exec \"test -e a\"\nProxyJump gate", Wish{}, "@c1:22"},
		{"a Match of no account", "Match exec true\nServerAliveInterval 5\nIdentityFile a", Wish{}, "@c1:22 IdentityFile"},
		{"another agent", "IdentityAgent ~/.agent\nGSSAPIAuthentication no", Wish{}, "@c1:22 IdentityAgent"},
		{"a Match that decides", "\nMatch exec \"on vpn\"\nProxyJump gate", Wish{}, `~/.ssh/config line 3: ProxyJump is under a Match that only ssh can judge; set transport = "openssh"`},
		{"ProxyCommand", "Host c1\nProxyCommand nc %h %p\nProxyJump gate", Wish{}, `~/.ssh/config line 2: only ssh can follow ProxyCommand; set transport = "openssh"`},
		{"a circle", "Host c1\nProxyJump a\nHost a\nProxyJump c1", Wish{}, "~/.ssh/config line 2: ProxyJump leads through more than 8 hosts"},
		{"a bad port", "Port ssh", Wish{}, "~/.ssh/config line 1: a port is a number"},
	} {
		t.Setenv("SITE", "eu")
		c.wish.Address = "c1"
		got := spelled(homeWith(t, map[string]string{"config": c.config, "conf.d/lab": "Host c1\nHostName 192.0.2.1\nUser ops"}).Route(c.wish))
		if got != c.want && (!strings.HasPrefix(c.want, "~") || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestOnlyTheUsualFileMayBeMissing(t *testing.T) {
	homeWith(t, map[string]string{"loop": "Include loop", "large": strings.Repeat("#", maxSize)})
	for path, want := range map[string]string{"": "@c1:22", None: "@c1:22", "~/absent": "no such file", "~/.ssh/loop": "16 files deep", "~/.ssh/large": "limit of 16 MiB"} {
		if got := spelled(Open(path).Route(Wish{Address: "c1"})); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", path, got, want)
		}
	}
}

func TestAliasesAreFoundByWhatTheyStandFor(t *testing.T) {
	f := homeWith(t, map[string]string{"config": "Include more\nHost plain\nUser ops\nHost w*\nHostName %h.lan", "more": "Host one uno\nHostName 192.0.2.1"})
	if got := fmt.Sprint(f.Aliases(), f.HostName("w1"), "/", f.HostName("plain")); got != "map[192.0.2.1:[one uno]]w1.lan/" {
		t.Error(got)
	}
}

func TestALookupPassesOverTheBlocksOfOtherNames(t *testing.T) {
	f := homeWith(t, map[string]string{"config": "Host a\nPort 1\nHost *\nUser ops\nHost b b c\nIdentityFile /key\nUser late\nHost d\nPort 4"})
	if blocks, err := f.blocks(); err != nil || len(blocks.candidates("b")) != 2 {
		t.Errorf("candidates %v, error %v", blocks.candidates("b"), err)
	}
	if got := spelled(f.Route(Wish{Address: "b"})); got != "ops@b:22 /key" {
		t.Error(got)
	}
}

func FuzzRoute(f *testing.F) {
	f.Add("Host c1\nProxyJump a@b:1,c\nMatch !host x exec \"y\"\nIdentityFile \"%h\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(strings.ToLower(text), "include") {
			t.Skip("it would read this machine's files")
		}
		if r, err := homeWith(t, map[string]string{"config": text}).Route(Wish{Address: "c1"}); err == nil && (r.Port < 1 || r.Port > 65535) {
			t.Errorf("port %d", r.Port)
		}
	})
}
