package kubeadm

import (
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/survey"
)

func TestAMachineThatTheVersionWouldNotWorkOnIsRefused(t *testing.T) {
	file := func(path, text string) func(*survey.Host) {
		return func(h *survey.Host) { h.Engine.Joined, h.Files[path] = true, survey.File{Content: []byte(text)} }
	}
	etcd := func(tag string) func(*survey.Host) {
		return file(etc+"/manifests/etcd.yaml", "spec: {containers: [{image: 'registry.test:5000/etcd:"+tag+"'}]}")
	}
	routes := func(to string) func(*survey.Host) {
		return func(h *survey.Host) { h.Routes = []netip.Prefix{netip.MustParsePrefix(to)} }
	}
	cgroupV1 := func(h *survey.Host) { h.Kernel.CgroupV1 = true }
	noFilter := func(h *survey.Host) { h.Kernel.NoBridgeFilter = true }
	readOnly := func(h *survey.Host) { h.ReadOnly = map[string]string{flexProbe: "/usr/libexec"} }
	const next = "etcd: {local: {imageTag: 3.6.5-0}}"
	for _, c := range []struct {
		minor   int
		config  string
		machine func(*survey.Host)
		want    string
	}{
		{34, "{}", cgroupV1, ""},
		{35, "{}", cgroupV1, "cgroup v1"},
		{35, "kubelet: {failCgroupV1: false}", cgroupV1, ""},
		{35, "{}", file("/etc/default/kubelet", "KUBELET_EXTRA_ARGS=--pod-infra-container-image=a"), "/etc/default/kubelet has --pod-infra"},
		{35, "{}", file("/etc/default/kubelet", "# --pod-infra-container-image=a"), ""},
		{34, "{}", noFilter, "br_netfilter"},
		{34, "proxy: {disabled: true}", noFilter, ""},
		{34, "{}", routes("127.0.1.0/24"), "no IPv4 default route"},
		{34, "{}", routes("10.96.0.0/12"), ""},
		{34, "{}", readOnly, "flex-volume-plugin-dir"},
		{34, "controllerManager: {extraArgs: [{name: flex-volume-plugin-dir, value: /opt/flex}]}", readOnly, ""},
		{34, next, etcd("3.5.16-0"), "only v3.5.20 or later"},
		{34, next, etcd("3.5.21-0"), ""},
		{34, next, etcd("3.4.13-0"), "skips a minor version"},
	} {
		n := testNode(t, cluster.Controller, c.config, "{}")
		n.Version.Minor, n.Facts = c.minor, &survey.Host{Files: map[string]survey.File{}}
		c.machine(n.Facts)
		if err := checkHost(n).Err(); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("1.%d with %s: got %v, want %q", c.minor, c.config, err, c.want)
		}
	}
}

func TestTheFlagThatANewKubeletRejectsGoesBeforeItsProgramComes(t *testing.T) {
	for before, want := range map[string]string{
		"--node-ip=a --pod-infra-container-image=r/pause:3.10": "--node-ip=a",
		"--pod-infra-container-image=r/pause:3.10 --v=2":       "--v=2",
		"--pod-infra-container-image=r/pause:3.10":             "--root-dir=.",
	} {
		dir := t.TempDir()
		file := filepath.Join(dir, "kubeadm-flags.env")
		must(t, os.WriteFile(file, fmt.Appendf(nil, "%s=%q\n", kubeletFlags, before), 0o600))
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", liveActions+"data_dir=. && pause_engine")
		cmd.Dir = dir
		must(t, cmd.Run())
		if got, _ := os.ReadFile(file); string(got) != fmt.Sprintf("%s=%q\n", kubeletFlags, want) {
			t.Errorf("%s became %s", before, got)
		}
	}
}

func TestAnEditOfAnAddOnIsCarriedOut(t *testing.T) {
	joined := func(config string) distro.Node {
		n := testNode(t, cluster.Controller, config, "{}")
		n.Facts = &survey.Host{Files: map[string]survey.File{}, Engine: survey.Engine{Joined: true}, Record: &record.Record{Declared: "some"}}
		return n
	}
	const ipvs, off = "kubeProxy: {mode: ipvs, conntrack: {min: 0}}", "{dns: {disabled: true}, proxy: {disabled: true}}"
	for _, c := range [][3]string{
		{ipvs, ipvs, "[]"},
		{"{}", "apiServer: {certSANs: [a]}", "[]"},
		{"{}", ipvs, "[apply_proxy]"},
		{ipvs, "{}", "[apply_proxy]"},
		{ipvs, "kubeProxy: {mode: ipvs}", "[apply_proxy]"},
		{"{}", "dns: {imageTag: v2}", "[apply_dns]"},
		{"{}", "imageRepository: other.test", "[apply_dns move_proxy]"},
		{"{}", off, "[drop_dns drop_proxy]"},
		{off, off, "[]"},
		{off, "{dns: {disabled: true, imageTag: v2}, proxy: {disabled: true}}", "[]"},
		{off, "{}", "[apply_dns apply_proxy]"},
	} {
		files, err := Distro{}.Render(joined(c[0]))
		must(t, err)
		n := joined(c[1])
		for _, f := range files {
			n.Facts.Files[f.Path] = survey.File{Content: f.Content}
		}
		if got := fmt.Sprint(addOnEdits(n)); got != c[2] {
			t.Errorf("from %s to %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestALoginReachesEveryVersionOfContainerd(t *testing.T) {
	n := testNode(t, cluster.Worker, "{}", "{}")
	r := cluster.Registry{Name: "docker.io", Mirrors: []string{"mirror.test/v2/hub", "mirror.test/prefix"}}
	r.Access.Username, r.Access.Password = "a", "b"
	n.Spec.Registries = []cluster.Registry{r}
	files, err := Distro{}.Render(n)
	must(t, err)
	if main := files[0]; main.Mode != 0o600 || strings.Count(string(main.Content), `configs."mirror.test".auth]`+"\n  auth = \"YTpi\"") != 1 {
		t.Errorf("%o %s", main.Mode, main.Content)
	}
	if hosts := string(hostsFile(r).Content); strings.Count(hosts, "override_path") != 1 {
		t.Error(hosts)
	}
}
