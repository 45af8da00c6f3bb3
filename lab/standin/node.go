//go:build linux

package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"log"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

const nodesPath = "/api/v1/nodes/"

// node is a simulated kubelet.
type node struct {
	*config
	api, supervisor *client
	uid             string
}

// knownServers lets a joined agent start while its configured server is down.
type knownServers struct {
	ServerURL       string
	ServerAddresses []string
}

func runAgent(ctx context.Context, c *config) error {
	if err := c.prepareHost(); err != nil {
		return err
	}
	t, err := c.token(ctx, "token")
	switch {
	case err != nil:
		return err
	case t.password == "":
		return errors.New("--token is required")
	case c.get("server") == "":
		return errors.New("--server is required")
	}
	n, err := startNode(ctx, c, c.get("server"), t)
	if err != nil {
		return err
	}
	go every(ctx, 10*time.Second, "to learn the servers", n.learnServers)
	return n.run(ctx)
}

func (c *config) serversFile() string {
	return c.data("agent/etc/" + string(c.product) + "-agent-load-balancer.json")
}

func urls(hosts []string, port string) []string {
	var list []string
	for _, host := range hosts {
		list = append(list, https(host, port))
	}
	return list
}

func startNode(ctx context.Context, c *config, url string, t token) (*node, error) {
	n := &node{config: c}
	candidates := []string{url}
	var known knownServers
	if json.Unmarshal([]byte(content(c.serversFile())), &known) == nil && known.ServerURL == url {
		candidates = append(candidates, urls(known.ServerAddresses, c.supervisorPort())...)
	}
	attempt := -1
	if err := until(ctx, "to retrieve agent configuration", func() error {
		attempt++
		return n.enrol(ctx, candidates[attempt%len(candidates)], t)
	}); err != nil {
		return nil, err
	}
	var ranges [2][]string
	if err := until(ctx, "for the cluster's ranges", func() error { return n.supervisor.get(ctx, n.route("config"), &ranges) }); err != nil {
		return nil, err
	}
	if err := errors.Join(c.checkFamilies(ranges[0], ranges[1]), n.startProxy(ctx)); err != nil {
		return nil, err
	}
	return n, until(ctx, "to register the node", func() error { return n.register(ctx) })
}

func (n *node) enrol(ctx context.Context, url string, t token) error {
	password, err := remembered("/etc/rancher/node/password", randomHex(16))
	if err != nil {
		return err
	}
	leaf, caFile := n.data("agent/client-kubelet"), n.data("agent/server-ca.crt")
	key, err := ensureKey(leaf + ".key")
	if err != nil {
		return err
	}
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	if err != nil {
		return err
	}
	var ca string
	if n.supervisor, ca, err = dialSupervisor(ctx, url, t, "node"); err != nil {
		return err
	}
	// A bootstrap token expires, and the certificate that it got then speaks for the node.
	if pair, err := tls.LoadX509KeyPair(leaf+".crt", leaf+".key"); err == nil && t.isBootstrap() && time.Now().Before(pair.Leaf.NotAfter) {
		n.supervisor.transport.TLSClientConfig.Certificates = []tls.Certificate{pair}
	}
	var cert []byte
	if err := n.supervisor.post(ctx, n.route("client-kubelet.crt"), enrolment{n.name, password, public}, &cert); err != nil {
		return err
	}
	if err := errors.Join(write(caFile, ca), write(leaf+".crt", string(cert)), write(n.data("agent/kubelet.kubeconfig"), "kind: Config\n")); err != nil {
		return err
	}
	if n.api, err = certClient(caFile, leaf, n.apiURL()); err != nil || n.command == "server" {
		return err
	}
	if t.isBootstrap() {
		if n.supervisor, err = certClient(caFile, leaf, url); err != nil {
			return err
		}
		n.supervisor.bearer = t.password
	}
	return n.learnServers(ctx)
}

func (n *node) learnServers(ctx context.Context) error {
	var addresses []string
	if err := n.supervisor.get(ctx, n.route("apiservers"), &addresses); err != nil {
		return err
	}
	slices.Sort(addresses)
	n.api.urls.Store(new(urls(addresses, "6443")))
	n.supervisor.urls.Store(new(urls(addresses, n.supervisorPort())))
	return writeJSON(n.serversFile(), knownServers{n.get("server"), addresses})
}

// register creates the Node if need be. Taints count only then; labels are set at every start and never removed.
func (n *node) register(ctx context.Context) error {
	var taints []object
	for _, taint := range n.split("node-taint") {
		parts := taintForm.FindStringSubmatch(taint)
		taints = append(taints, object{"key": parts[1], "value": parts[2], "effect": parts[3]})
	}
	args := []string{n.command}
	for _, key := range slices.Sorted(maps.Keys(n.flags)) {
		for _, value := range n.flags[key] {
			if strings.HasSuffix(key, "token") || strings.HasSuffix(key, "-key") {
				value = "********"
			}
			args = append(args, "--"+key, value)
		}
	}
	encoded, err := json.Marshal(args)
	if err != nil {
		return err
	}
	prefix := string(n.product) + ".io/"
	annotations := object{
		prefix + "node-args": string(encoded), prefix + "node-config-hash": digest(string(encoded)),
		prefix + "hostname": n.name, prefix + "internal-ip": strings.Join(n.ips, ","),
	}
	if n.product == k3s {
		key, address, err := n.flannelAddress()
		if err != nil {
			return err
		}
		annotations[key] = address
	}
	metadata := object{"name": n.name, "labels": n.labels(), "annotations": annotations}
	var stored resource
	err = n.api.post(ctx, "/api/v1/nodes", object{"metadata": metadata, "spec": object{"taints": taints}}, &stored)
	if hasStatus(err, http.StatusConflict) {
		err = n.api.do(ctx, http.MethodPatch, nodesPath+n.name, object{"metadata": metadata}, &stored)
	}
	if err != nil {
		return err
	}
	n.uid = stored.Metadata.UID
	return errors.Join(n.reportStatus(ctx), n.renewLease(ctx))
}

func (n *node) reportStatus(ctx context.Context) error {
	capacity := object{"cpu": "8", "memory": "16Gi", "ephemeral-storage": "100Gi", "pods": cmp.Or(n.kubeletArg("max-pods"), "110")}
	addresses := []object{{"$patch": "replace"}}
	for _, ip := range n.ips {
		addresses = append(addresses, object{"type": "InternalIP", "address": ip})
	}
	return n.api.patch(ctx, nodesPath+n.name+"/status", object{"status": object{
		"capacity": capacity, "allocatable": capacity, "addresses": append(addresses, object{"type": "Hostname", "address": n.name}),
		"daemonEndpoints": object{"kubeletEndpoint": object{"Port": 10250}},
		"conditions": []object{
			condition("Ready", "True", "KubeletReady"), condition("MemoryPressure", "False", "KubeletHasSufficientMemory"),
			condition("DiskPressure", "False", "KubeletHasNoDiskPressure"), condition("PIDPressure", "False", "KubeletHasSufficientPID"),
		},
		"nodeInfo": object{
			"kubeletVersion": n.version(), "operatingSystem": "linux", "architecture": "amd64",
			"containerRuntimeVersion": "standin://1", "machineID": strings.TrimSpace(content("/etc/machine-id")),
		},
	}})
}

func (n *node) renewLease(ctx context.Context) error {
	const leases = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"
	lease := object{
		"metadata": object{"name": n.name, "ownerReferences": []object{{"apiVersion": "v1", "kind": "Node", "name": n.name, "uid": n.uid}}},
		"spec": object{
			"holderIdentity": n.name, "leaseDurationSeconds": 40, "renewTime": time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"),
		},
	}
	if err := n.api.patch(ctx, leases+"/"+n.name, lease); !hasStatus(err, http.StatusNotFound) {
		return err
	}
	return n.api.post(ctx, leases, lease, nil)
}

// heartbeat does not bring back a deleted Node: a kubelet registers only when it starts.
func (n *node) heartbeat(ctx context.Context) error {
	var stored resource
	if err := n.api.get(ctx, nodesPath+n.name, &stored); err != nil {
		return err
	}
	if !stored.hasCondition("Ready", "KubeletReady") {
		return errors.Join(n.reportStatus(ctx), n.renewLease(ctx))
	}
	return n.renewLease(ctx)
}

func (n *node) run(ctx context.Context) error {
	log.Printf("%s %s is up and running", n.product, n.command)
	if err := notifyReady(); err != nil {
		return err
	}
	go func() { log.Printf("The kubelet's port is closed: %v", n.serveLogs()) }()
	go every(ctx, time.Second, "to run pods", n.watchPods)
	every(ctx, 4*time.Second, "to renew the node's lease", n.heartbeat)
	return context.Cause(ctx)
}
