package lab

import (
	_ "embed"
	"path/filepath"

	specs "github.com/opencontainers/runtime-spec/specs-go"
)

//go:embed scripts/init.sh
var initScript string

// capabilities leaves out SYS_TIME, SYS_MODULE, SYS_BOOT, SYS_RESOURCE and others that reach the real machine.
func capabilities() []string {
	return []string{
		"CAP_AUDIT_WRITE", "CAP_BPF", "CAP_CHOWN", "CAP_DAC_OVERRIDE", "CAP_DAC_READ_SEARCH", "CAP_FOWNER",
		"CAP_FSETID", "CAP_IPC_LOCK", "CAP_IPC_OWNER", "CAP_KILL", "CAP_LEASE", "CAP_LINUX_IMMUTABLE", "CAP_MKNOD",
		"CAP_NET_ADMIN", "CAP_NET_BIND_SERVICE", "CAP_NET_BROADCAST", "CAP_NET_RAW", "CAP_PERFMON", "CAP_SETFCAP",
		"CAP_SETGID", "CAP_SETPCAP", "CAP_SETUID", "CAP_SYS_ADMIN", "CAP_SYS_CHROOT", "CAP_SYS_NICE",
		"CAP_SYS_PTRACE", "CAP_SYS_TTY_CONFIG",
	}
}

// containerSpec describes a host to runc.
func (l *Lab) containerSpec(host string) specs.Spec {
	caps := capabilities()
	return specs.Spec{
		Version:  "1.0.2",
		Hostname: host,
		Root:     &specs.Root{Path: "rootfs"},
		Process: &specs.Process{
			Args:         []string{"/bin/sh", "-c", initScript},
			Cwd:          "/",
			Env:          []string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "container=lab"},
			Capabilities: &specs.LinuxCapabilities{Bounding: caps, Effective: caps, Permitted: caps},
		},
		Mounts: []specs.Mount{
			{Destination: "/proc", Type: "proc", Source: "proc"},
			{Destination: "/dev", Type: "tmpfs", Source: "tmpfs", Options: []string{"nosuid", "mode=755"}},
			{Destination: "/dev/pts", Type: "devpts", Source: "devpts", Options: []string{"newinstance", "ptmxmode=0666", "mode=0620", "gid=5"}},
			{Destination: "/dev/shm", Type: "tmpfs", Source: "shm", Options: []string{"nosuid", "nodev", "mode=1777"}},
			{Destination: "/dev/mqueue", Type: "mqueue", Source: "mqueue"},
			{Destination: "/sys", Type: "sysfs", Source: "sysfs", Options: []string{"nosuid", "noexec", "nodev", "ro"}},
			{Destination: "/sys/fs/cgroup", Type: "cgroup", Source: "cgroup", Options: []string{"nosuid", "noexec", "nodev", "rw"}},
			{Destination: "/run", Type: "tmpfs", Source: "tmpfs", Options: []string{"nosuid", "nodev", "mode=755"}},
			{Destination: "/var", Type: "bind", Source: filepath.Join(l.hostDir(host), "var"), Options: []string{"bind"}},
		},
		Linux: &specs.Linux{
			// A relative path nests the host under the caller's cgroup, and so under its limits. On cgroup v2, where a
			// cgroup with processes cannot hand controllers down, runc nests it under the caller's parent.
			CgroupsPath: "cargoship-lab." + l.Name + "." + host,
			// A container on the host can be allowed only the devices that the host is.
			Resources:     &specs.LinuxResources{Devices: []specs.LinuxDeviceCgroup{{Allow: true, Access: "rwm"}}},
			ReadonlyPaths: []string{"/proc/sysrq-trigger"},
			Namespaces: []specs.LinuxNamespace{
				{Type: specs.PIDNamespace},
				{Type: specs.IPCNamespace},
				{Type: specs.UTSNamespace},
				{Type: specs.MountNamespace},
				{Type: specs.CgroupNamespace},
				{Type: specs.NetworkNamespace, Path: l.Namespace(host)},
			},
		},
	}
}
