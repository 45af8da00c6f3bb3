//go:build lab

package acceptance

import (
	"strings"
	"testing"

	"terraform-provider-cargoship/lab"
)

// manualSteps are what the recovery guide has an operator do on one engine's controllers.
type manualSteps struct {
	// halt stops a controller's share of the control plane.
	halt func(y *years, t *testing.T, host string)
	// reset makes the survivor the only member of etcd.
	reset func(y *years, t *testing.T, survivor string)
	// restore does the same with a snapshot from before an upgrade, on a host that is halted.
	restore func(y *years, t *testing.T, host, snapshot string)
}

var kubeadmSteps = manualSteps{
	halt: func(y *years, t *testing.T, host string) {
		y.sh(t, host, `mkdir -p /root/manifests; mv /etc/kubernetes/manifests/*.yaml /root/manifests
			timeout 120 sh -c "while pgrep -x 'etcd|kube-apiserver|kube-scheduler|kube-controller'; do sleep 1; done"
			systemctl stop kubelet`)
	},
	reset: func(y *years, t *testing.T, survivor string) {
		const healthy = `timeout 300 sh -c 'until kubectl --kubeconfig /dev/null --server http://127.0.0.1:2381 get --raw /health; do sleep 1; done'`
		y.sh(t, survivor, `sed -i 's/^    - etcd$/&\n    - --force-new-cluster/' /etc/kubernetes/manifests/etcd.yaml; `+healthy)
		y.sh(t, survivor, `sed -i '/--force-new-cluster/d' /etc/kubernetes/manifests/etcd.yaml
			timeout 120 sh -c 'while pgrep -a etcd | grep -q force-new-cluster; do sleep 1; done'; `+healthy)
	},
	restore: func(y *years, t *testing.T, host, snapshot string) {
		etcdutl, err := lab.Etcdutl(y.ctx)
		must(t, err)
		_, err = y.lab.Exec(y.ctx, host, strings.NewReader(readFile(t, etcdutl)), "install", "/dev/stdin", "/root/etcdutl")
		must(t, err)
		y.sh(t, host, `cp /etc/kubernetes/tmp/kubeadm-backup-manifests-*/*.yaml /root/manifests
			/root/etcdutl snapshot restore "$1" --data-dir /var/lib/etcd-restored \
				--name "$2" --initial-cluster "$2=https://$3:2380" --initial-advertise-peer-urls "https://$3:2380" \
				--bump-revision 1000000000 --mark-compacted
			mv /var/lib/etcd/member /var/lib/etcd-member.old
			mv /var/lib/etcd-restored/member /var/lib/etcd/member
			mv /root/manifests/*.yaml /etc/kubernetes/manifests
			systemctl start kubelet`, snapshot, host, y.lab.Hosts[host].Address)
	},
}

func rancherSteps(product string) manualSteps {
	halt := func(y *years, t *testing.T, host string) {
		y.sh(t, host, `systemctl stop "$1-server"; [ "$1" = k3s ] || rke2-killall.sh`, product)
	}
	reset := func(y *years, t *testing.T, host string, flags ...string) {
		y.sh(t, host, `product=$1; shift
			sed -i '/^server:/d' "/etc/rancher/$product/config.yaml"
			"$product" server --cluster-reset "$@"
			systemctl start "$product-server"`, append([]string{product}, flags...)...)
	}
	return manualSteps{
		halt: halt,
		reset: func(y *years, t *testing.T, survivor string) {
			halt(y, t, survivor)
			reset(y, t, survivor)
		},
		restore: func(y *years, t *testing.T, host, snapshot string) {
			reset(y, t, host, "--cluster-reset-restore-path="+snapshot)
		},
	}
}
