package host_test

import (
	"crypto/sha256"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/distro/kubeadm"
	"terraform-provider-cargoship/internal/distro/rancher"
	"terraform-provider-cargoship/internal/host"
)

// sandbox has both engines save a snapshot by running $save on its path, and exit with 0.
const sandbox = `
home=$PWD/home snapshots=$PWD/home/snapshots unchecked=$PWD/home/snapshot.part data_dir=$PWD/data etcd_dir=$PWD/data
latest=$PWD/latest incoming=$PWD/incoming binary=engine engines=$data_dir/server/db/snapshots
mkdir -p "$snapshots/from-c9" "$engines"
kube() { $save "$etcd_dir/cargoship-snapshot.db"; }
engine() {
	for last; do :; done
	case $2 in
	save) $save "$engines/cargoship-c1-1500000000" ;;
	delete) rm "$engines/$last" ;;
	ls) for file in "$engines"/*; do echo "${file##*/}  file://$file  1  2020-01-01T00:00:00Z"; done ;;
	esac
}
systemctl() { :; }
timeout() { shift && "$@"; }
with_config_files() { "$@" config.yaml missing.yaml; }
whole() { cp whole "$1"; }
nothing() { :; }
short() { head -c 544 whole >"$1"; }
unhashed() { head -c 1024 whole >"$1"; }
sum() { printf %s "$1" | sha256sum | cut -d ' ' -f 1; }
set -e
`

func inSandbox(t *testing.T, d distro.Distro, script string) string {
	t.Helper()
	dir, sectors := t.TempDir(), []byte(strings.Repeat("data", 256))
	sum := sha256.Sum256(sectors)
	if err := os.WriteFile(filepath.Join(dir, "whole"), append(sectors, sum[:]...), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-c", host.Libraries+d.Actions()+sandbox+script)
	cmd.Dir = dir
	out, err := cmd.Output()
	if err != nil {
		t.Errorf("%v: %s", err, out)
	}
	return strings.Join(strings.Fields(strings.ReplaceAll(string(out), dir, "")), " ")
}

// attempt runs a command as a job does, and prints its status. Testing it would switch set -e off.
func attempt(command string) string {
	return "\nset +e; (set -e; " + command + "); echo $?; set -e\n"
}

func TestOnlyANewWholeSnapshotCountsAndPrunes(t *testing.T) {
	// The earlier ones are whole, and bear later times than the new one.
	for earlier, d := range map[string]distro.Distro{`"$engines"/cargoship-c1-160000000`: rancher.K3s(), `"$snapshots"/2999010`: kubeadm.Distro{}} {
		for save, want := range map[string]string{"whole": "0 4 5", "nothing": "1 6 6", "short": "1 6 6", "unhashed": "1 6 6"} {
			script := "save=" + save + "; old=" + earlier + `; for n in 1 2 3 4 5 6; do whole "$old$n"; done; whole "$etcd_dir/cargoship-snapshot.db"` +
				attempt("snapshot c1") + `ls "$old"* | wc -l; ls "${old%/*}" | grep -vc from-; test -d "$snapshots/from-c9"`
			if got := inSandbox(t, d, script); got != want {
				t.Errorf("%s, %s: status, earlier ones and all are %q, want %q", d.Name(), save, got, want)
			}
		}
	}
}

func TestOnlyAWholeCopyOfSQLiteCounts(t *testing.T) {
	const database = `datastore=sqlite; echo 'SQLite format 3' >data/server/db/state.db; echo t >data/server/token` + "\n"
	for fault, want := range map[string]string{
		":": "0 1", ": >data/server/db/state.db": "1 0", `cp() { : >"$3/${2##*/}"; }`: "1 0",
	} {
		if got := inSandbox(t, rancher.K3s(), database+fault+attempt("snapshot c1")+`ls "$snapshots" | grep -v from- | wc -l`); got != want {
			t.Errorf("%s: status and snapshots are %q, want %q", fault, got, want)
		}
	}
}

func TestSnapshotsAreHandedOverWhole(t *testing.T) {
	const send = `
send() { target=$(place_for "$(sum "$1")" from-c2/a); [ -z "$target" ] || printf %s "${2:-$1}" | (receive_snapshot "$(sum "$1")" 3 "$target"); }
`
	const names = `list_snapshots c2 "$@" | sed -n 's/^[0-9a-f]* 0 //p'`
	for name, c := range map[string]struct{ script, want string }{
		"once":                {`send one; send one bad; cat "$snapshots"/from-c2/*`, "one"},
		"beside its namesake": {`send one; send two; send two bad; cat "$snapshots"/from-c2/*`, "onetwo"},
		"cut short":           {attempt("send one on") + `ls -A "$snapshots/from-c2"`, "1"},
		"no room":             {`df() { printf 'head\nfs 9 8 1024 90%% /\n'; }` + attempt("send one") + `ls -A "$snapshots/from-c2"`, "1"},
		"ours, and those that came from others": {
			`mkdir "$snapshots/2020"; touch "$snapshots/2020/token" "$snapshots/from-c9/a" "$engines/b" "$engines/c.part"; ` + names,
			"from-c2/2020/token from-c9/a from-c2/b",
		},
		"a directory that only the record knows": {`mkdir -p old/server/db/snapshots; touch old/server/db/snapshots/a; set -- "$PWD/old/server/db"; ` + names,
			"from-c2/a"},
		"a directory from a file": {
			`mkdir 'x y'; touch 'x y/a-1600000000.zip' 'x y/notes'; echo "etcd-snapshot-dir: '$PWD/x y/' # here" >config.yaml; ` + names,
			"from-c2/a-1600000000.zip",
		},
		"a directory from the unit": {`mkdir x; touch x/a-1600000000; unit_command="k3s server '--etcd-snapshot-dir'  '$PWD/x' --debug"; ` + names,
			"from-c2/a-1600000000"},
	} {
		if got := inSandbox(t, rancher.K3s(), send+c.script); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
