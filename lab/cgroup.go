package lab

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const cgroupRoot = "/sys/fs/cgroup"

func cgroupV2() bool { return exists(filepath.Join(cgroupRoot, "cgroup.controllers")) }

// checkDelegation refuses a machine on which hosts would get no controllers.
// On cgroup v2, runc makes a host's cgroup beside the caller's, and only the machine's real root may both hold
// processes and hand controllers down. The root of a container's cgroup namespace is no such exception.
func checkDelegation() error {
	if !cgroupV2() {
		return nil
	}
	own, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return fmt.Errorf("finding this process's cgroup: %w", err)
	}
	parent := cgroupRoot
	for line := range strings.Lines(string(own)) {
		if path, ok := strings.CutPrefix(strings.TrimSpace(line), "0::"); ok {
			parent = filepath.Join(cgroupRoot, filepath.Dir(path))
		}
	}
	// Every cgroup but the real root has a type.
	if !exists(filepath.Join(parent, "cgroup.type")) {
		return nil
	}
	processes, err := os.ReadFile(filepath.Join(parent, "cgroup.procs"))
	if err != nil {
		return fmt.Errorf("inspecting the cgroup for the hosts: %w", err)
	}
	if len(processes) > 0 {
		return fmt.Errorf("cgroup %[1]s holds processes, so it cannot give controllers to hosts: move them to a child, "+
			"with `mkdir -p %[1]s/init && xargs -rn1 <%[1]s/cgroup.procs >%[1]s/init/cgroup.procs`", parent)
	}
	return nil
}

// execCgroupFlags keeps `runc exec` out of a host's top cgroup. On cgroup v2, a process there, such as the one that
// waits for the boot, stops the host's systemd from enabling controllers for its units.
func execCgroupFlags() []string {
	if !cgroupV2() {
		return nil
	}
	return []string{"--cgroup", "init.scope"}
}
