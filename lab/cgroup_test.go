//go:build lab

package lab

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// callerCgroup stands for the scope of a login shell.
const callerCgroup = "lab-test.scope"

// rerunOnCgroupV2 runs the test again in a process that sees a scratch cgroup as the root of a v2 hierarchy.
// Without that cgroup namespace, the mount would reset the options of the machine's own hierarchy, and runc would
// enable controllers in its root.
func rerunOnCgroupV2(t *testing.T) {
	hierarchy := cgroupRoot
	if !cgroupV2() {
		hierarchy = filepath.Join(cgroupRoot, "unified")
	}
	if !exists(hierarchy) {
		t.Skip("this machine mounts no cgroup v2 hierarchy")
	}
	scratch, err := os.MkdirTemp(hierarchy, "cargoship-lab-test.")
	must(t, err)
	defer func() {
		// The kernel refuses to remove a cgroup in which a process or another cgroup is left.
		for _, dir := range []string{filepath.Join(scratch, callerCgroup), scratch} {
			if err := os.Remove(dir); err != nil {
				t.Error(err)
			}
		}
	}()
	dir, err := os.Open(scratch)
	must(t, err)
	defer dir.Close()

	cmd := exec.Command("unshare", "--mount", "--propagation=private", "--cgroup",
		"sh", "testdata/cgroup2.sh", callerCgroup, os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.SysProcAttr = &syscall.SysProcAttr{UseCgroupFD: true, CgroupFD: int(dir.Fd())}
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Errorf("on cgroup v2: %v\n%s", err, out)
	}
}

func TestAHostLivesAndLeavesNothingOnCgroupV2(t *testing.T) {
	own, err := os.ReadFile("/proc/self/cgroup")
	must(t, err)
	if !strings.Contains(string(own), "0::/"+callerCgroup+"\n") {
		rerunOnCgroupV2(t)
		return
	}
	enter := func(cgroup string) {
		must(t, os.WriteFile(filepath.Join(cgroupRoot, cgroup, "cgroup.procs"), fmt.Append(nil, os.Getpid()), 0))
	}

	enter("/")
	wantError(t, checkDelegation(), "holds processes", "move them to a child")
	enter(callerCgroup)

	l := up(t, "v2", Options{Workers: 1})
	cgroup := filepath.Join(cgroupRoot, "cargoship-lab."+l.Name+".w1")
	check := func() {
		expect(t, l, "w1", "stat -fc %T /sys/fs/cgroup; systemctl is-system-running", "cgroup2fs running")
		// A process in the top cgroup would keep systemd from enabling controllers.
		expect(t, l, "w1", "cat /sys/fs/cgroup/cgroup.procs; grep ^0:: /proc/self/cgroup", "0::/init.scope")
		login(t, l, "w1", "ops")
		if !exists(cgroup) {
			t.Errorf("a running host has no cgroup %s", cgroup)
		}
	}
	check()
	must(t, l.Stop(t.Context(), "w1"))
	if exists(cgroup) {
		t.Error("a stopped host keeps its cgroup")
	}
	must(t, l.Start(t.Context(), "w1"))
	check()

	must(t, l.Down(t.Context()))
	for kind, found := range traces(t, l) {
		if found {
			t.Errorf("down left %s", kind)
		}
	}
}
