//go:build linux

package main

import (
	"regexp"
	"slices"
	"strings"
)

const (
	agentKeys = `config server token token-file data-dir debug v vmodule log alsologtostderr node-name with-node-id
		node-label node-taint node-ip node-external-ip node-internal-dns node-external-dns bind-address resolv-conf
		kubelet-arg kube-proxy-arg protect-kernel-defaults selinux lb-server-port private-registry
		disable-default-registry-endpoint container-runtime-endpoint default-runtime snapshotter nonroot-devices
		image-credential-provider-bin-dir image-credential-provider-config airgap-extra-registry enable-pprof pause-image`
	k3sAgentKeys = `docker image-service-endpoint flannel-iface flannel-conf flannel-cni-conf vpn-auth vpn-auth-file
		rootless prefer-bundled-bin disable-apiserver-lb`
	rke2AgentKeys = `profile cloud-provider-name cloud-provider-config node-name-from-cloud-provider-metadata
		kubelet-path runtime-image audit-policy-file pod-security-admission-config-file
		control-plane-resource-requests control-plane-resource-limits control-plane-probe-configuration`
	serverKeys = `tls-san tls-san-security advertise-address agent-token agent-token-file cluster-cidr service-cidr
		cluster-dns cluster-domain service-node-port-range disable disable-apiserver disable-controller-manager
		disable-scheduler disable-etcd disable-kube-proxy disable-cloud-controller kube-apiserver-arg
		kube-scheduler-arg kube-controller-manager-arg kube-cloud-controller-manager-arg egress-selector-mode
		embedded-registry system-default-registry supervisor-metrics cluster-reset cluster-reset-restore-path disable-agent
		etcd-arg etcd-expose-metrics etcd-disable-snapshots etcd-snapshot-name etcd-snapshot-schedule-cron etcd-snapshot-reconcile-interval
		datastore-endpoint datastore-cafile datastore-certfile datastore-keyfile write-kubeconfig write-kubeconfig-mode
		write-kubeconfig-group secrets-encryption secrets-encryption-provider servicelb-namespace helm-job-image`
	// snapshotKeys are those of a server that etcd-snapshot takes too.
	snapshotKeys = `etcd-snapshot-dir etcd-snapshot-compress etcd-snapshot-retention etcd-s3 etcd-s3-endpoint etcd-s3-endpoint-ca
		etcd-s3-skip-ssl-verify etcd-s3-access-key etcd-s3-secret-key etcd-s3-session-token etcd-s3-bucket etcd-s3-bucket-lookup-type
		etcd-s3-region etcd-s3-retention etcd-s3-folder etcd-s3-proxy etcd-s3-config-secret etcd-s3-insecure etcd-s3-timeout`
	k3sServerKeys = `cluster-init flannel-backend flannel-ipv6-masq flannel-external-ip https-listen-port
		disable-network-policy disable-helm-controller default-local-storage-path`
	rke2ServerKeys = `cni ingress-controller enable-servicelb`
	toolKeys       = `config debug log alsologtostderr data-dir`

	// switchKeys take no value on the command line.
	switchKeys = `debug alsologtostderr with-node-id protect-kernel-defaults selinux docker rootless prefer-bundled-bin
		nonroot-devices enable-pprof cluster-init cluster-reset secrets-encryption embedded-registry supervisor-metrics
		tls-san-security flannel-ipv6-masq flannel-external-ip enable-servicelb etcd-expose-metrics etcd-s3
		etcd-disable-snapshots etcd-snapshot-compress etcd-s3-insecure etcd-s3-skip-ssl-verify node-name-from-cloud-provider-metadata`

	kubeletFlags = `max-pods v vmodule node-labels node-ip eviction-hard eviction-soft eviction-soft-grace-period
		eviction-minimum-reclaim kube-reserved system-reserved image-gc-high-threshold image-gc-low-threshold config
		config-dir feature-gates fail-swap-on cloud-provider provider-id pod-max-pids read-only-port resolv-conf root-dir
		container-log-max-size container-log-max-files streaming-connection-idle-timeout tls-cipher-suites
		tls-min-version make-iptables-util-chains protect-kernel-defaults serialize-image-pulls event-qps cgroup-driver
		register-with-taints node-status-update-frequency rotate-server-certificates cpu-manager-policy anonymous-auth
		allowed-unsafe-sysctls kube-api-qps kube-api-burst registry-qps registry-burst cluster-dns cluster-domain`
)

var componentKeys = regexp.MustCompile(
	`^(etcd|kube-(apiserver|controller-manager|scheduler|proxy)|cloud-controller-manager)-(image|extra-mount|extra-env)$`)

func listed(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

func isSwitch(key string) bool { return listed(switchKeys, key) || strings.HasPrefix(key, "disable-") }

// accepts says whether the command has a flag of that name.
func (p product) accepts(command, key string) bool {
	switch command {
	case "etcd-snapshot":
		return listed(toolKeys+" node-name etcd-server etcd-token name dir output "+snapshotKeys, key)
	case "certificate":
		return listed(toolKeys+" service", key)
	}
	if listed(agentKeys+" "+p.pick(k3sAgentKeys, rke2AgentKeys), key) || p == rke2 && componentKeys.MatchString(key) {
		return command == "agent" || key != "disable-apiserver-lb"
	}
	if command == "agent" {
		return false
	}
	return listed(serverKeys+" "+snapshotKeys+" "+p.pick(k3sServerKeys, rke2ServerKeys), key)
}

// critical returns the settings that a joining server must share with the cluster, defaults filled in.
func (c *config) critical() map[string]string {
	values := map[string]string{
		"cluster-cidr": c.ranges("cluster-cidr")[0], "service-cidr": c.ranges("service-cidr")[0], "cluster-domain": "cluster.local",
		"cluster-dns": c.serviceAddress(10), "disable-cloud-controller": "false", "egress-selector-mode": "agent",
		"embedded-registry": "false", "supervisor-metrics": "false", "secrets-encryption-provider": "aescbc",
	}
	if c.product == k3s {
		values["flannel-backend"] = "vxlan"
		for key := range strings.FieldsSeq(`flannel-ipv6-masq flannel-external-ip disable-helm-controller
			disable-network-policy secrets-encryption`) {
			values[key] = "false"
		}
	}
	for key := range values {
		if set := c.split(key); len(set) > 0 {
			values[key] = strings.Join(set, ",")
		}
	}
	if c.product == k3s {
		values["disable-servicelb"] = "false"
		if slices.Contains(c.split("disable"), "servicelb") {
			values["disable-servicelb"] = "true"
		}
	}
	return values
}
