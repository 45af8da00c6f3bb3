//go:build lab

package acceptance

// liveEngine is what the day-two scenarios know about an engine.
type liveEngine struct {
	serverUnit string
	// binary gives a worker its version.
	binary string
	// maxPods is engine_config for %d pods. The setting takes effect from
	// podsFile, where it is spelled as podsText and planned as podsKey.
	maxPods, podsFile, podsText, podsKey string
	// eventTTL sets that API server flag, badFlag one that does not exist, and podCIDR the pod range.
	eventTTL, badFlag, podCIDR string
	// workerFile is a YAML file that the provider writes on workers.
	workerFile   string
	manifestFile string
	auditLog     string
	// certificate is renewed by a restart, and signed by issuer. Neither has its ending.
	certificate, issuer string
	// snapshots holds ours, and with one more digit oldSnapshot names one from long ago.
	snapshots, oldSnapshot string
}

var liveKubeadm = liveEngine{
	serverUnit: "kubelet", binary: "/usr/local/bin/kubelet",
	maxPods: "kubelet: {maxPods: %d}\n", podsFile: "/var/lib/kubelet/config.yaml", podsText: "maxPods: ", podsKey: "kubelet.maxPods",
	eventTTL: "apiServer: {extraArgs: [{name: event-ttl, value: 2h}]}\n", badFlag: "apiServer: {extraArgs: [{name: no-such-flag, value: x}]}\n",
	podCIDR:      "networking: {podSubnet: 10.99.0.0/16}\n",
	workerFile:   "/etc/crictl.yaml",
	manifestFile: "/var/lib/cargoship/manifests/first.yaml",
	auditLog:     "/var/log/kubernetes/audit.log",
	certificate:  "/etc/kubernetes/pki/front-proxy-client", issuer: "/etc/kubernetes/pki/front-proxy-ca",
	snapshots: "/var/lib/cargoship/snapshots", oldSnapshot: "2020010",
}

func liveRancher(product, etc, data string) liveEngine {
	return liveEngine{
		serverUnit: product + "-server", binary: "/usr/local/bin/" + product,
		maxPods: "kubelet-arg: [max-pods=%d]\n", podsFile: etc + "/config.yaml", podsText: "max-pods=", podsKey: "kubelet-arg",
		eventTTL: "kube-apiserver-arg: [event-ttl=2h]\n", badFlag: "kube-apiserver-arg: [no-such-flag=x]\n",
		podCIDR:      "cluster-cidr: 10.99.0.0/16\n",
		workerFile:   etc + "/config.yaml",
		manifestFile: data + "/server/manifests/cargoship-first.yaml",
		auditLog:     data + "/server/logs/audit.log",
		certificate:  data + "/server/tls/client-auth-proxy", issuer: data + "/server/tls/request-header-ca",
		snapshots: data + "/server/db/snapshots", oldSnapshot: "cargoship-c1-100000000",
	}
}
