package host_test

import (
	"testing"

	"terraform-provider-cargoship/internal/distro/kubeadm"
	"terraform-provider-cargoship/internal/distro/rancher"
)

func TestTheFirstDataSetAsideStays(t *testing.T) {
	const script = `datastore=etcd pki=$PWD/pki; mkdir -p pki; echo key >pki/ca.key
give() { mkdir -p "$etcd_dir/member/snap"; echo "$1" >"$etcd_dir/member/snap/db"; }
give old; set_aside before; give half-restored; set_aside before
cat "$(own_database before)"; test ! -e "$etcd_dir/member"
echo other >pki/ca.key; import_keys <"$snapshots/before/keys"; cat pki/ca.key`
	if got := inSandbox(t, kubeadm.Distro{}, script); got != "old key" {
		t.Errorf("got %q", got)
	}
}

func TestWhatACutRunBeganToSetAsideIsDropped(t *testing.T) {
	const script = `datastore=etcd pki=$PWD/pki; mkdir -p "$etcd_dir/member" "$snapshots/before-restore-1" "$snapshots/before-restore-2.part/member"
set_aside before-restore-3; ls "$snapshots" | grep before`
	if got := inSandbox(t, kubeadm.Distro{}, script); got != "before-restore-1 before-restore-3" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyTheRevisionOfACompactionIsRaised(t *testing.T) {
	const script = `
printf 'finishedCompactRev is a word in a note, finishedCompactRev\0\0\0\0\0\0\0\7_\0\0\0\0\0\0\0\0next' >db
date() { echo 4096; }
raise_revision db
head -c 58 db; echo; compactions db; tail -c 4 db`
	if got := inSandbox(t, rancher.K3s(), script); got != "finishedCompactRev is a word in a note, finishedCompactRev 58 00000000f4240000 next" {
		t.Errorf("got %q", got)
	}
}

func TestAnEarlierBackupComesAfterALaterRestore(t *testing.T) {
	const script = `date() { echo $now; }; now=100; first=$(restored_revision 7); now=101; second=$(restored_revision $((first + 5)))
now=102; echo $((second > first + 5 && $(restored_revision 7) > second + 5)); now=1; echo $(($(restored_revision $second) > second))`
	if got := inSandbox(t, kubeadm.Distro{}, script); got != "1 1" {
		t.Errorf("got %q", got)
	}
}
