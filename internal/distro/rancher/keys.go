package rancher

import (
	"path"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/distro/fields"
)

// The keys of config.yaml, as names or globs.
const (
	agentKeys = `server token token-file data-dir debug v vmodule log alsologtostderr node-name with-node-id node-label node-taint
		node-ip node-external-ip node-internal-dns node-external-dns bind-address resolv-conf kubelet-arg kube-proxy-arg
		protect-kernel-defaults selinux lb-server-port private-registry disable-default-registry-endpoint
		container-runtime-endpoint default-runtime snapshotter nonroot-devices image-credential-provider-bin-dir
		image-credential-provider-config airgap-extra-registry enable-pprof pause-image`
	k3sAgentKeys = `docker image-service-endpoint flannel-iface flannel-conf flannel-cni-conf vpn-auth vpn-auth-file rootless
		prefer-bundled-bin disable-apiserver-lb`
	rke2AgentKeys = `profile cloud-provider-name cloud-provider-config node-name-from-cloud-provider-metadata kubelet-path
		runtime-image audit-policy-file pod-security-admission-config-file control-plane-resource-requests
		control-plane-resource-limits control-plane-probe-configuration etcd-image kube-*-image cloud-controller-manager-image
		*-extra-mount *-extra-env`

	serverKeys = `tls-san tls-san-security advertise-address agent-token agent-token-file cluster-cidr service-cidr
		cluster-dns cluster-domain service-node-port-range disable disable-apiserver disable-controller-manager
		disable-scheduler disable-etcd disable-kube-proxy disable-cloud-controller write-kubeconfig write-kubeconfig-mode
		write-kubeconfig-group write-kubeconfig-name kube-apiserver-arg kube-scheduler-arg kube-controller-manager-arg
		kube-cloud-controller-manager-arg etcd-arg etcd-expose-metrics etcd-disable-snapshots etcd-snapshot-compress
		etcd-snapshot-dir etcd-snapshot-name etcd-snapshot-reconcile-interval etcd-snapshot-retention etcd-snapshot-schedule-cron
		etcd-s3 etcd-s3-access-key etcd-s3-bucket etcd-s3-bucket-lookup-type etcd-s3-config-secret etcd-s3-endpoint etcd-s3-endpoint-ca
		etcd-s3-folder etcd-s3-insecure etcd-s3-proxy etcd-s3-region etcd-s3-retention etcd-s3-secret-key etcd-s3-session-token
		etcd-s3-skip-ssl-verify etcd-s3-timeout datastore-cafile datastore-certfile datastore-endpoint datastore-keyfile
		helm-controller-arg secrets-encryption secrets-encryption-provider egress-selector-mode embedded-registry
		system-default-registry supervisor-metrics servicelb-namespace helm-job-image`
	k3sServerKeys = `cluster-init flannel-backend flannel-ipv6-masq flannel-external-ip https-listen-port disable-network-policy
		disable-helm-controller default-local-storage-path apiserver-bind-address apiserver-port supervisor-port disable-agent
		advertise-port kine-tls kube-controller-arg kube-cloud-controller-arg`
	rke2ServerKeys = `cni ingress-controller enable-servicelb prime`

	// A server that differs from the others in one of these fails to join, or
	// joins and disagrees with them in silence.
	mustMatchKeys = `cluster-cidr service-cidr cluster-dns cluster-domain disable-cloud-controller egress-selector-mode
		embedded-registry supervisor-metrics secrets-encryption-provider agent-token disable-kube-proxy flannel-backend
		flannel-ipv6-masq flannel-external-ip disable-helm-controller disable-network-policy secrets-encryption disable cni profile`

	secretKeys = `token agent-token etcd-s3-access-key etcd-s3-secret-key etcd-s3-session-token datastore-endpoint vpn-auth`
)

// knownMinor is the last version of Kubernetes for which the keys above were listed.
const knownMinor = 36

// typedKeys are those that take anything but text.
var typedKeys = map[fields.Type][]string{
	fields.Flag: strings.Fields(`alsologtostderr cluster-init cluster-reset debug disable-* docker embedded-registry enable-pprof enable-servicelb
		etcd-disable-snapshots etcd-expose-metrics etcd-s3 etcd-s3-insecure etcd-s3-skip-ssl-verify etcd-snapshot-compress flannel-external-ip
		flannel-ipv6-masq kine-tls node-name-from-cloud-provider-metadata nonroot-devices prefer-bundled-bin prime protect-kernel-defaults rootless
		secrets-encryption selinux supervisor-metrics tls-san-security with-node-id`),
	fields.Integer:  strings.Fields(`*-port *-retention v`),
	fields.Duration: strings.Fields(`etcd-s3-timeout etcd-snapshot-reconcile-interval`),
}

func typeOf(key string) fields.Type {
	for t, keys := range typedKeys {
		if listed(keys, key) {
			return t
		}
	}
	return fields.Any
}

// managedKeys are set by the provider alone. Each comes with what to do instead.
func managedKeys() map[string]string {
	return map[string]string{
		"server":           "it comes from load_balancer and the running controllers",
		"node-name":        "set hostname on the host",
		"token-file":       "tokens are made on the hosts; to choose one, set token in engine_config_wo",
		"agent-token-file": "tokens are made on the hosts; to choose one, set agent-token in engine_config_wo",
		"cluster-init":     "a new cluster always starts on etcd",
	}
}

// unsupportedKeys would leave a node that the provider cannot find or manage.
const unsupportedKeys = `with-node-id https-listen-port supervisor-port disable-etcd disable-apiserver disable-agent datastore-endpoint rootless
	cluster-reset cluster-reset-restore-path`

// unsupported reports whether a key is one of those, with another value than its default.
func unsupported(key, value string) bool {
	isDefault := value == "" || value == "false" || strings.HasSuffix(key, "-port") && value == cluster.APIPort
	return listed(strings.Fields(unsupportedKeys), key) && !isDefault
}

// unmanageable names those that a node runs with. One that has joined proves its name, however it came by it.
func (s settings) unmanageable() []string {
	return slices.DeleteFunc(strings.Fields(unsupportedKeys), func(key string) bool { return key == "with-node-id" || !unsupported(key, s.text(key)) })
}

var (
	agentTakes  = map[string][]string{"k3s": strings.Fields(agentKeys + " " + k3sAgentKeys), "rke2": strings.Fields(agentKeys + " " + rke2AgentKeys)}
	serverTakes = map[string][]string{
		"k3s":  slices.Concat(agentTakes["k3s"], strings.Fields(serverKeys+" "+k3sServerKeys)),
		"rke2": slices.Concat(agentTakes["rke2"], strings.Fields(serverKeys+" "+rke2ServerKeys)),
	}
)

// keys are all that a server takes.
func (d Distro) keys() []string { return serverTakes[d.product] }

func (d Distro) agentKey(key string) bool { return listed(agentTakes[d.product], key) }

func listed(globs []string, key string) bool {
	key = strings.TrimSuffix(key, "+")
	return slices.ContainsFunc(globs, func(glob string) bool { return glob == key || strings.Contains(glob, "*") && matches(glob, key) })
}

// matches is path.Match, but a malformed glob matches nothing.
func matches(glob, name string) bool {
	ok, err := path.Match(glob, name)
	return ok && err == nil
}
