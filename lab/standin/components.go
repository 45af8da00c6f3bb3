//go:build linux

package main

import (
	"cmp"
	"errors"
	"maps"
	"net"
	"slices"
	"strings"
)

const (
	emptyAuditPolicy = "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules:\n- level: None\n"
	openPodSecurity  = `apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins:
- name: PodSecurity
  configuration:
    apiVersion: pod-security.admission.config.k8s.io/v1
    kind: PodSecurityConfiguration
    defaults: {enforce: privileged}
    exemptions: {namespaces: [kube-system, compliance-operator-system, tigera-operator]}
`
)

func https(host, port string) string { return "https://" + net.JoinHostPort(host, port) }

// component lets the user's <name>-arg items replace the given flags or add to them.
func (c *config) component(name string, flags map[string]string) component {
	m := component{Name: name, Path: c.program(name)}
	var extra []string
	for _, arg := range c.flags[name+"-arg"] {
		arg = strings.TrimLeft(arg, "-")
		key, _, _ := strings.Cut(arg, "=")
		delete(flags, key)
		extra = append(extra, "--"+arg)
	}
	for _, key := range slices.Sorted(maps.Keys(flags)) {
		m.Args = append(m.Args, "--"+key+"="+flags[key])
	}
	m.Args = append(m.Args, extra...)
	return m
}

// etcdPort moves the etcd that plays SQLite off the ports where a real one is looked for.
func (s *server) etcdPort(port string) string {
	if s.sqlite {
		return "1" + port
	}
	return port
}

func (s *server) peerURL() string { return https(s.ip, s.etcdPort("2380")) }

func (s *server) etcdComponent() component {
	both := func(port string) string {
		return https(s.loopback(), s.etcdPort(port)) + "," + https(s.ip, s.etcdPort(port))
	}
	metrics := "http://" + net.JoinHostPort(s.loopback(), s.etcdPort("2381"))
	if s.on("etcd-expose-metrics") {
		metrics += ",http://" + net.JoinHostPort(s.ip, s.etcdPort("2381"))
	}
	m := s.component("etcd", map[string]string{
		"name": s.member, "data-dir": s.etcdDir(), "log-level": "warn",
		"listen-client-urls": both("2379"), "advertise-client-urls": https(s.ip, s.etcdPort("2379")),
		"listen-peer-urls": both("2380"), "initial-advertise-peer-urls": s.peerURL(),
		"listen-metrics-urls": metrics, "listen-client-http-urls": https(s.loopback(), s.etcdPort("2382")),
		"cert-file": s.tls("etcd/server-client.crt"), "key-file": s.tls("etcd/server-client.key"),
		"trusted-ca-file": s.tls("etcd/server-ca.crt"), "client-cert-auth": "true",
		"peer-cert-file": s.tls("etcd/peer-server-client.crt"), "peer-key-file": s.tls("etcd/peer-server-client.key"),
		"peer-trusted-ca-file": s.tls("etcd/peer-ca.crt"), "peer-client-cert-auth": "true",
		// Several control planes share a few cores, and stopping a lab host does not lose the page cache.
		"heartbeat-interval": "200", "election-timeout": "2000", "unsafe-no-fsync": "true",
	})
	m.Tombstone = s.etcdDir() + "/tombstone"
	if s.peers != "" {
		m.Env = []string{"ETCD_INITIAL_CLUSTER=" + s.peers, "ETCD_INITIAL_CLUSTER_STATE=existing"}
	} else {
		m.Env = []string{"ETCD_INITIAL_CLUSTER_TOKEN=" + s.member}
	}
	return m
}

// apiURL is where the API server itself listens. On k3s the supervisor has 6443 and passes requests on.
func (c *config) apiURL() string { return https(c.loopback(), c.pick("6444", "6443")) }

func (s *server) apiComponent() (component, error) {
	flags := map[string]string{
		"secure-port": s.pick("6444", "6443"), "bind-address": s.pick(s.loopback(), "::"),
		"advertise-address": cmp.Or(s.get("advertise-address"), s.ip), "anonymous-auth": "false",
		"authorization-mode": "Node,RBAC", "enable-admission-plugins": "NodeRestriction", "allow-privileged": "true",
		"tls-cert-file": s.tls("serving-kube-apiserver.crt"), "tls-private-key-file": s.tls("serving-kube-apiserver.key"),
		"client-ca-file": s.tls("client-ca.crt"), "requestheader-client-ca-file": s.tls("request-header-ca.crt"),
		"requestheader-allowed-names": "system:auth-proxy", "requestheader-username-headers": "X-Remote-User",
		"requestheader-group-headers": "X-Remote-Group",
		"etcd-servers":                https(s.loopback(), s.etcdPort("2379")), "etcd-cafile": s.tls("etcd/server-ca.crt"),
		"etcd-certfile": s.tls("etcd/client.crt"), "etcd-keyfile": s.tls("etcd/client.key"),
		"service-account-key-file": s.tls("service.key"), "service-account-signing-key-file": s.tls("service.key"),
		"service-account-issuer":          "https://kubernetes.default.svc." + s.critical()["cluster-domain"],
		"service-cluster-ip-range":        s.critical()["service-cidr"],
		"service-node-port-range":         cmp.Or(s.get("service-node-port-range"), "30000-32767"),
		"kubelet-preferred-address-types": "InternalIP", "profiling": "false", "enable-priority-and-fairness": "false",
	}
	var err error
	if s.product == rke2 {
		err = s.harden(flags)
	} else {
		err = s.encrypt(flags)
	}
	return s.component("kube-apiserver", flags), err
}

// harden turns RKE2's audit and pod-security keys into API server flags.
func (c *config) harden(flags map[string]string) (err error) {
	policy, admission, defaults := c.get("audit-policy-file"), c.get("pod-security-admission-config-file"), openPodSecurity
	if c.get("profile") == "cis" {
		policy = cmp.Or(policy, c.etc("audit-policy.yaml"))
		defaults = strings.Replace(defaults, "privileged", "restricted", 1)
	}
	if policy != "" {
		flags["audit-policy-file"], flags["audit-log-path"] = policy, c.data("server/logs/audit.log")
		if !exists(policy) {
			err = write(policy, emptyAuditPolicy)
		}
	}
	if admission == "" {
		admission = c.etc("rke2-pss.yaml")
		err = errors.Join(err, write(admission, defaults))
	}
	flags["admission-control-config-file"] = admission
	return err
}

// electedComponent is the controller manager or the scheduler.
func (c *config) electedComponent(name, short string, flags map[string]string) (component, error) {
	kubeconfig := c.data("server/cred/" + short + ".kubeconfig")
	maps.Copy(flags, map[string]string{
		"kubeconfig": kubeconfig, "secure-port": "0", "leader-elect-lease-duration": "8s",
		"leader-elect-renew-deadline": "7s", "leader-elect-retry-period": "1s",
	})
	return c.component(name, flags), write(kubeconfig, c.kubeconfig(c.apiURL(), "client-"+short))
}

func (c *config) electedComponents() ([]component, error) {
	manager, managerErr := c.electedComponent("kube-controller-manager", "controller", map[string]string{
		"service-account-private-key-file": c.tls("service.key"), "root-ca-file": c.tls("server-ca.crt"),
		"allocate-node-cidrs": "true", "cluster-cidr": c.critical()["cluster-cidr"], "kube-api-qps": "100", "kube-api-burst": "200",
	})
	scheduler, err := c.electedComponent("kube-scheduler", "scheduler", map[string]string{})
	return slices.DeleteFunc([]component{manager, scheduler}, func(m component) bool {
		return c.on("disable-" + strings.TrimPrefix(m.Name, "kube-"))
	}), errors.Join(managerErr, err)
}
