package host

import (
	"io"
	"os/exec"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/digest"
)

func TestFilesArriveWholeAndGiveBackWhatTheyReplaced(t *testing.T) {
	const sandbox = `
home=$PWD/home staging=$PWD/home/staging displaced=$PWD/home/displaced made=$PWD/home/directories sum=$1 seal=$2
fail() { exit 1; }
writable() { [ "$1" != locked ]; }
private_dir() { mkdir -p "$1"; }
make_dir() { [ "$1" = "${1#*/}" ] || mkdir -p "$1"; }
send() { unstaged n "$1" "$sum" >/dev/null; printf %s "$2$seal" | (receive n); }
set -e
`
	upload, err := io.ReadAll(sealed(strings.NewReader("new"), digest.Sum("new")))
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ script, want string }{
		"placed with its mode":              {`send a new; place n "$PWD/x y/a" 750 >/dev/null; cat "x y/a"; stat -c %a "x y/a"`, "new750"},
		"damaged":                           {`send a bad || echo refused; ls "$staging"`, "refused"},
		"cut short":                         {`seal=${seal%?}; send a new || echo refused; ls "$staging"`, "refused"},
		"without a seal":                    {`seal=; send a new || echo refused; ls "$staging"`, "refused"},
		"staged is not resent":              {`send a new; unstaged n a "$sum" m b "$sum"`, "m"},
		"staged and then damaged is resent": {`send a new; printf bad >"$staging/n"; unstaged n a "$sum"; ls "$staging"`, "n"},
		"staged without its sum is resent":  {`send a new; rm "$staging/n.sum"; unstaged n a "$sum"`, "n"},
		"damaged on the disk":               {`cat() { tr e x; }; send a new || echo refused; ls "$staging"`, "refused"},
		"sealed as other content":           {`seal=$(printf %064d 0)${seal#"$sum"}; send a new || echo refused; ls "$staging"`, "refused"},
		"with a broken openssl":             {`openssl() { cat >/dev/null; return 1; }; send a new; cat "$staging/n"`, "new"},
		"a target that cannot be written":   {`(unstaged n locked "$sum") || echo refused`, "refused"},
		"a program runs under its name":     {`run_dir=$PWD/run; mkdir -p "$staging"; printf '#!/bin/sh\necho "${0##*/}" "$@"' >"$staging/n"; try_program n /bin/k3s - '' -v`, "k3s -v"},
		"a program that fails":              {`run_dir=$PWD/run; mkdir -p "$staging"; printf '#!/bin/sh\nexit 1' >"$staging/n"; (try_program n /bin/k3s - '') || echo refused`, "refused"},
		"present is not resent":             {`printf new >a; unstaged n a "$sum" m b "$sum"`, "m"},
		"the original returns": {
			`printf old >a; displace "$PWD/a"; send a new; place n "$PWD/a" 600 >/dev/null; displace "$PWD/a"; cat a; remove_files "$PWD/a"; cat a`, "newold",
		},
		"ours alone is deleted": {`touch a b; remove_files "$PWD/a"; ls`, "b"},
	} {
		cmd := exec.Command("sh", "-c", filesScript+sandbox+c.script, "sh", digest.Sum("new"), string(upload[len("new"):]))
		cmd.Dir = t.TempDir()
		if out, err := cmd.CombinedOutput(); err != nil || strings.TrimSpace(string(out)) != c.want {
			t.Errorf("%s: %q, %v; want %q", name, out, err, c.want)
		}
	}
}
