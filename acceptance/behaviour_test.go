//go:build lab

package acceptance

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

// behaviour is a cluster of k3s or RKE2, on which the ways of those engines are met one after another.
type behaviour struct{ *years }

func (b *behaviour) change(t *testing.T, edit func(*clusterBlock)) {
	t.Helper()
	b.update(t, func(c *config) { edit(&c.Cluster) })
	b.settled(t)
}

func newBehaviour(t *testing.T, e engine, name string, opts lab.Options) *behaviour {
	s := newSite(t, e, name, opts)
	members := slices.Sorted(maps.Keys(s.lab.Hosts))
	b := &behaviour{&years{life: &life{site: s, members: members, applied: s.config(members...)}, live: e.live}}
	b.ws = s.workspace(t, "main", b.applied)
	return b
}

func rancherSample(distro string) []engine {
	return slices.DeleteFunc(sample(distro), func(e engine) bool { return e.distro == kubeadm.distro })
}

func TestWaysOfK3sAndRKE2(t *testing.T) {
	t.Parallel()
	for _, e := range rancherSample("rke2") {
		t.Run(e.distro, func(t *testing.T) {
			t.Parallel()
			b := newBehaviour(t, e, "ways", lab.Options{Controllers: 2, Workers: 1, Network: lab.Network{SecondNetwork: true}})
			b.applied.Cluster.Hosts["c1"].PrivateAddress = b.lab.Hosts["c1"].PrivateAddress
			b.applied.Cluster.EngineConfig = "{etcd-snapshot-dir: /srv/snapshots, etcd-s3: true, etcd-s3-endpoint: '127.0.0.1:1', etcd-s3-bucket: none}"
			t.Run("prerequisites are checked at plan", b.prerequisites)
			b.change(t, func(*clusterBlock) {})
			t.Run("pods use the private network", b.podsUseThePrivateNetwork)
			t.Run("charts are installed when the apply ends", b.chartsAreInstalledWhenApplyEnds)
			t.Run("large chart is installed", b.largeChartIsInstalled)
			t.Run("charts that could not install are refused", b.chartsThatCouldNotInstallAreRefused)
			t.Run("failed release is reported and kept", b.failedReleaseIsReportedAndKept)
			t.Run("restart leaves charts undrifted", b.restartLeavesChartsUndrifted)
			t.Run("failing kube-proxy is taken back", b.failingProxy)
			t.Run("rotated worker is not a new one", b.rotatedWorker)
			t.Run("unmanageable settings are named", b.unmanageableSettings)
			t.Run("snapshot elsewhere blocks nothing, and one of two controllers leaves", b.controllerLeaves)
			t.Run("removal leaves no packet rule", b.noPacketRules)
		})
	}
}

func (b *behaviour) prerequisites(t *testing.T) {
	const wants = "/etc/systemd/system/timers.target.wants"
	cases := [][3]string{
		{"ip route save default >/run/routes; ip route delete default; ip route add " + b.lab.Subnet.String() + " dev eth0 metric 9", "ip route restore </run/routes", "no IPv4 default route"},
		{"mkdir -p " + wants + "; ln -s /dev/null " + wants + "/nm-cloud-setup.timer", "rm " + wants + "/nm-cloud-setup.timer", "nm-cloud-setup is enabled"},
		{"mount -t tmpfs none /sys/kernel; mkdir -p /sys/kernel/security/apparmor", "umount /sys/kernel", "no apparmor_parser"},
		{"mount -t tmpfs none /sys/fs; mkdir /sys/fs/selinux; printf 1 >/sys/fs/selinux/enforce", "umount /sys/fs", "Install " + b.engine.distro + "-selinux"},
	}
	if b.engine.distro == "rke2" {
		cases = append(cases, [3]string{"mv /usr/sbin/iptables /root", "mv /root/iptables /usr/sbin", "it has no iptables"})
	}
	for _, c := range cases {
		b.sh(t, "w1", c[0])
		refusal := b.ws.tryPlan(t, b.applied)
		b.sh(t, "w1", c[1])
		t.Run(c[2], func(t *testing.T) { refusal.mustRefuse(t, "Host w1", c[2]) })
	}
}

func (b *behaviour) podsUseThePrivateNetwork(t *testing.T) {
	if b.engine.distro == "rke2" {
		equal(t, "Canal's interface", b.kubectl(t, "-n", "kube-system", "get", "configmap/rke2-canal-config", "-o", "jsonpath={.data.canal_iface}"), "eth1")
		return
	}
	for _, host := range b.members {
		equal(t, "flannel's address on "+host, b.node(t, host).Metadata.Annotations["flannel.alpha.coreos.com/public-ip"], b.lab.Hosts[host].PrivateAddress)
	}
}

func (b *behaviour) failingProxy(t *testing.T) {
	soakOnly(t)
	c := b.applied.with(t, func(c *config) { c.Cluster.Hosts["w1"].EngineConfig = "kube-proxy-arg: [proxy-mdoe=ipvs]" })
	defer b.ws.apply(t, b.applied)
	b.ws.tryApply(t, c).mustRefuse(t, "Host w1", "unknown flag: --proxy-mdoe", "taken back")
}

func (b *behaviour) rotatedWorker(t *testing.T) {
	identity := func() string { return b.kubectl(t, "get", "node/w1", "-o", "jsonpath={.metadata.uid}") }
	before := identity()
	b.sh(t, "w1", `systemctl stop "$1-agent"; "$1" certificate rotate`, b.engine.distro)
	b.change(t, func(*clusterBlock) {})
	equal(t, "the Node", identity(), before)
	b.mustHaveNodes(t, b.members...)
}

func (b *behaviour) unmanageableSettings(t *testing.T) {
	if b.engine.distro == "rke2" {
		t.Run("cloud's name", func(t *testing.T) {
			b.refused(t, func(c *clusterBlock) { c.Hosts["w1"].EngineConfig = "cloud-provider-name: aws" }, "give its Node another name")
		})
	}
	b.refused(t, func(c *clusterBlock) { c.Hosts["c2"].EngineConfig = "disable-agent: true" }, "disable-agent is not supported")
	dropIn := b.engine.configFile + ".d/agentless.yaml"
	b.sh(t, "c2", `mkdir -p "${1%/*}"; echo 'disable-agent: true' >"$1"`, dropIn)
	defer b.sh(t, "c2", `rm "$1"`, dropIn)
	b.workspace(t, "import", b.applied).run("import", clusterAddress, "ssh://"+b.lab.Hosts["c2"].Address).mustRefuse(t, "c2 runs with disable-agent")
}

func (b *behaviour) controllerLeaves(t *testing.T) {
	b.sh(t, "c1", `[ ! -d /srv/snapshots ] || rmdir /srv/snapshots`)
	b.change(t, func(c *clusterBlock) { c.Hosts["c2"].State = "absent" })
	b.mustHaveVoters(t, "c1")
	b.mustHaveNodes(t, "c1", "w1")
	equal(t, "snapshots", b.sh(t, "c1", `ls /srv/snapshots | grep -c ^cargoship-`), "1")
}

func (b *behaviour) noPacketRules(t *testing.T) {
	b.sh(t, "w1", `iptables -t nat -N KUBE-SERVICES 2>/dev/null || :; nft add table ip kube-proxy`)
	if b.engine.distro == "k3s" {
		b.sh(t, "w1", `rm /usr/sbin/iptables-save /usr/sbin/iptables-restore`)
	}
	b.update(t, func(c *config) { c.Cluster.Hosts["w1"].State = "absent" })
	equal(t, "rules left", b.sh(t, "w1", `nft list ruleset | grep -i kube- || :`), "")
}

func TestFamiliesOfK3sAndRKE2(t *testing.T) {
	soakOnly(t)
	t.Parallel()
	for _, e := range rancherSample("k3s") {
		for family, ranges := range map[lab.Family]string{
			lab.Dual: `{cluster-cidr: "fd00:42::/56,10.42.0.0/16", service-cidr: "fd00:43::/112,10.43.0.0/16"}`, lab.IPv6: "",
		} {
			t.Run(fmt.Sprint(e.distro, "-", family), func(t *testing.T) {
				t.Parallel()
				b := newBehaviour(t, e, string(family), lab.Options{Controllers: 2, Workers: 1, Network: lab.Network{Family: family}})
				t.Run("ranges that differ are refused", func(t *testing.T) {
					b.refused(t, func(c *clusterBlock) { c.EngineConfig = `cluster-cidr: "10.42.0.0/16,fd00:42::/56"` }, "cluster-cidr has IPv4 and IPv6")
				})
				b.change(t, func(c *clusterBlock) { c.EngineConfig = ranges })
				for _, host := range b.members {
					addresses := strings.Fields(b.kubectl(t, "get", "node", host, "-o", `jsonpath={.status.addresses[?(@.type=="InternalIP")].address}`))
					equal(t, "families of "+host, len(addresses), strings.Count(ranges, "/16")/2+1)
					equal(t, host+" has IPv6 first", netip.MustParseAddr(addresses[0]).Is6(), true)
				}
				b.change(t, func(c *clusterBlock) { c.Hosts["c2"].State = "absent" })
				b.mustHaveNodes(t, "c1", "w1")
			})
		}
	}
}
