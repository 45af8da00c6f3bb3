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
home=$PWD/home staging=$PWD/home/staging displaced=$PWD/home/displaced made=$PWD/home/directories incoming=$PWD/in sum=$1 seal=$2
fail() { exit 1; }
writable() { [ "$1" != locked ]; }
private_dir() { mkdir -p "$1"; }
make_dir() { [ "$1" = "${1#*/}" ] || mkdir -p "$1"; }
send() { left=$(unstaged n "$1" "$sum"); printf %s "$2" | (receive n "${left#n }" "$sum" 3); }
set -e
`
	upload, err := io.ReadAll(sealed(strings.NewReader("new")))
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ script, want string }{
		"placed with its mode":              {`send a new; place n "$PWD/x y/a" 750 >/dev/null; cat "x y/a"; stat -c %a "x y/a"`, "new750"},
		"damaged":                           {`send a bad || echo refused $?; ls "$staging"`, "refused 65"},
		"cut short, and resumed":            {`send a ne || echo refused; ls "$staging"; send a w; cat "$staging/n"`, "refused\nn.part\nnew"},
		"resumed after other content":       {`send a ba || send a w || echo refused; ls "$staging"`, "refused"},
		"out of an earlier writer's reach":  {`send a ne || exec 5>>"$staging/n.part"; flock 5; send a w; printf late >&5; cat "$staging/n"`, "new"},
		"the rest of another file goes":     {`send a ne || unstaged m b "$sum"; ls "$staging"`, "m 0"},
		"staged is not resent":              {`send a new; unstaged n a "$sum" m b "$sum"`, "m 0"},
		"staged and then damaged is resent": {`send a new; printf bad >"$staging/n"; unstaged n a "$sum"; ls "$staging"`, "n 0"},
		"staged without its sum is resent":  {`send a new; rm "$staging/n.sum"; unstaged n a "$sum"`, "n 0"},
		"on a full disk":                    {`cat() { head -c 1; return 1; }; send a new || echo refused; ls "$staging"`, "refused"},
		"not flushed":                       {`sync() { return 1; }; send a new || echo refused; ls "$staging"`, "refused"},
		"a backup":                          {`mkdir in; printf %s "new$seal" | (receive_backup n); cat in/n`, "new"},
		"a backup cut short":                {`mkdir in; printf %s "new${seal%?}" | (receive_backup n) || echo refused; ls in`, "refused"},
		"with a broken openssl":             {`openssl() { cat >/dev/null; return 1; }; send a new; cat "$staging/n"`, "new"},
		"a target that cannot be written":   {`(unstaged n locked "$sum") || echo refused`, "refused"},
		"a program runs under its name":     {`run_dir=$PWD/run; mkdir -p "$staging"; printf '#!/bin/sh\necho "${0##*/}" "$@"' >"$staging/n"; try_program n /bin/k3s - '' -v`, "k3s -v"},
		"a program that fails":              {`run_dir=$PWD/run; mkdir -p "$staging"; printf '#!/bin/sh\nexit 1' >"$staging/n"; (try_program n /bin/k3s - '') || echo refused`, "refused"},
		"present is not resent":             {`printf new >a; unstaged n a "$sum" m b "$sum"`, "m 0"},
		"the original returns": {
			`printf old >a; displace "$PWD/a"; send a new; place n "$PWD/a" 600 >/dev/null; displace "$PWD/a"; cat a; remove_files "$PWD/a"; cat a`, "newold",
		},
		"ours alone is deleted": {`touch a b; remove_files "$PWD/a"; ls`, "b"},
	} {
		cmd := exec.Command("sh", "-c", stagingScript+filesScript+restoreScript+sandbox+c.script, "sh", digest.Sum("new"), string(upload[len("new"):]))
		cmd.Dir = t.TempDir()
		if out, err := cmd.Output(); err != nil || strings.TrimSpace(string(out)) != c.want {
			t.Errorf("%s: %q, %v; want %q", name, out, err, c.want)
		}
	}
}

func TestLoansLeaveTheOperatorsKeysAsTheyWere(t *testing.T) {
	const sandbox = `home=$PWD loans=$PWD/loans keys=$PWD/keys; set -e
give() { admit "restrict,command=\"cat $pipes$1\" key"; }
`
	for name, c := range map[string]struct{ script, want string }{
		"a file made for them goes":  {`give a; give b; end_loans a; wc -l <keys; end_loans b; ls -A`, "1"},
		"an empty one stays":         {`: >keys; give a; end_loans a; ls -A`, "keys"},
		"no final newline":           {`printf theirs >keys; give a; head -n 1 keys; end_loans a; cat keys`, "theirs\ntheirs"},
		"a key added meanwhile":      {`give a; echo theirs >>keys; end_loans a; cat keys; ls -A`, "theirs\nkeys"},
		"a link, and its mode":       {`echo theirs >real; chmod 640 real; ln -s real keys; give a; give b; end_loans; readlink keys; stat -c %a real; cat real`, "real\n640\ntheirs"},
		"a file that cannot be read": {`echo theirs >keys; give a; sed() { return 1; }; end_loans a || head -n 1 keys`, "theirs"},
		"a copy that fails":          {`echo theirs >keys; give a; cp() { : >"$3"; return 1; }; end_loans a || ls -A`, "keys\nloans"},
		"a forced command":           {`sshd() { echo forcecommand /bin/audit; }; user=ops; (find_login ::1) 2>&1 | cut -c1-19`, "sshd's ForceCommand"},
		"a full disk":                {`echo theirs >keys; give a; sync() { return 1; }; end_loans a || head -n 1 keys; ls -A`, "theirs\nkeys\nloans"},
	} {
		cmd := exec.Command("sh", "-c", hostScript+TaskLibrary+loanScript+sandbox+c.script)
		cmd.Dir = t.TempDir()
		if out, err := cmd.CombinedOutput(); err != nil || strings.TrimSpace(string(out)) != c.want {
			t.Errorf("%s: %q, %v; want %q", name, out, err, c.want)
		}
	}
}
