package lab

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"terraform-provider-cargoship/internal/wait"
)

//go:embed scripts/vm.sh
var vmScript string

// vmTimeout bounds a boot in software emulation.
const vmTimeout = 10 * time.Minute

// Emulate puts a virtual machine in the place of a host, and returns once it accepts SSH. It has a kernel of its own,
// with cgroup v2, enforcing SELinux and a running fapolicyd. A lab has room for one, which only Login and Down act on.
func (l *Lab) Emulate(ctx context.Context, host string) error {
	addr, err := l.hostAddress(host)
	if err != nil {
		return err
	}
	if err := Install(ctx, map[string]string{"qemu-system-x86_64": "qemu-system-x86", "mke2fs": "e2fsprogs", "ssh": "openssh-client"}); err != nil {
		return err
	}
	image, err := cached(ctx, "vm-image", []string{debianScript, vmScript}, func(dir string) error { return runScript(ctx, "vm.sh", vmScript, dir, debianScript) })
	if err != nil {
		return err
	}
	key, err := os.ReadFile(l.KeyPath + ".pub")
	if err := errors.Join(err, l.Stop(ctx, host)); err != nil {
		return err
	}
	if err := ipBatch(ctx, l.netns(switchName), "tuntap add vm mode tap", "link set vm master br0 up"); err != nil {
		return err
	}
	last := lastByte(addr)
	line := fmt.Sprintf("root=/dev/vda rw console=ttyS0 net.ifnames=0 security=selinux mitigations=off systemd.hostname=%s lab.address=%s lab.gateway=%s lab.key=%s",
		host, l.addresses(l.Subnet, last)[0], l.address(gatewayByte), strings.Fields(string(key))[1])
	// Writes go to a file that ends with the process, and outlast a reboot.
	err = run(context.WithoutCancel(ctx), "ip", "netns", "exec", l.netns(switchName), "env", "TMPDIR="+l.dir, "qemu-system-x86_64",
		"-accel", "tcg,thread=multi", "-cpu", "Westmere", "-smp", "2", "-m", "2560", "-nodefaults", "-display", "none",
		"-kernel", filepath.Join(image, "kernel"), "-initrd", filepath.Join(image, "initrd"), "-append", line,
		"-drive", "if=virtio,format=raw,snapshot=on,file="+filepath.Join(image, "disk"), "-device", "virtio-rng-pci",
		"-netdev", "tap,id=lan,ifname=vm,script=no,downscript=no", "-device", "virtio-net-pci,romfile=,netdev=lan,mac="+macAddress(l.Subnet, last),
		"-serial", "file:"+filepath.Join(l.dir, "vm.log"), "-pidfile", l.vmPIDFile(), "-daemonize")
	if err != nil {
		return err
	}
	return wait.Until(ctx, vmTimeout, func(ctx context.Context) error {
		_, err := l.Login(ctx, host, "true")
		return err
	})
}

// Login runs a script as root on a host over SSH, and returns its standard output.
func (l *Lab) Login(ctx context.Context, host, script string) (string, error) {
	return output(command(ctx, "ssh", "-F", "/dev/null", "-i", l.KeyPath, "-o", "BatchMode=yes", "-o", "ConnectTimeout=30", "-o", "IdentitiesOnly=yes",
		"-o", "StrictHostKeyChecking=accept-new", "-o", "UserKnownHostsFile="+filepath.Join(l.dir, "known_hosts"), "root@"+l.Hosts[host].Address, script), "ssh "+host)
}

func (l *Lab) vmPIDFile() string { return filepath.Join(l.dir, "vm.pid") }

// killVM ends the virtual machine, if there is one. A crash may have left its number to another process.
func (l *Lab) killVM() error {
	text, err := os.ReadFile(l.vmPIDFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	if line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); strings.Contains(string(line), l.vmPIDFile()) {
		return syscall.Kill(pid, syscall.SIGKILL)
	}
	return err
}
