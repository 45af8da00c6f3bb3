//go:build linux

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"
)

var (
	reservedLabel = regexp.MustCompile(`^([^/]*\.)?(kubernetes|k8s)\.io/`)
	allowedLabel  = regexp.MustCompile(`^(([^/]*\.)?(kubelet|node)\.kubernetes\.io/.*|(beta\.)?kubernetes\.io/(arch|os)|` +
		`kubernetes\.io/hostname|(topology|failure-domain\.beta)\.kubernetes\.io/(region|zone))$`)
	taintForm = regexp.MustCompile(`^([^=:]+)(?:=([^:]*))?:(NoSchedule|PreferNoSchedule|NoExecute)$`)
)

// prepareHost works out who this node is and refuses what the real engines refuse at start.
func (c *config) prepareHost() error {
	if err := errors.Join(c.identify(), c.checkKubelet(), c.checkProfile()); err != nil {
		return err
	}
	registries := cmp.Or(c.get("private-registry"), c.etc("registries.yaml"))
	var parsed struct {
		Mirrors map[string]struct{ Endpoint []string }
		Configs map[string]struct{ Auth map[string]string }
	}
	if err := yaml.Unmarshal([]byte(content(registries)), &parsed); err != nil {
		return fmt.Errorf("reading %s: %w", registries, err)
	}
	return c.unpack()
}

func (c *config) identify() error {
	hostname, err := os.Hostname()
	if err != nil {
		return err
	}
	c.name = strings.ToLower(cmp.Or(c.get("node-name"), hostname))
	if c.on("node-name-from-cloud-provider-metadata") || c.get("cloud-provider-name") == "aws" {
		c.name = hostname // what the real one falls back to
	}
	if c.on("with-node-id") {
		id, err := remembered("/etc/rancher/node/id", randomHex(4))
		if err != nil {
			return err
		}
		c.name += "-" + id
	}
	return c.findAddresses()
}

// remembered returns the value kept in a file, first keeping fresh there if it has none.
func remembered(path, fresh string) (string, error) {
	if value := strings.TrimSpace(content(path)); value != "" {
		return value, nil
	}
	return fresh, write(path, fresh+"\n")
}

func (c *config) checkKubelet() error {
	for _, arg := range c.flags["kubelet-arg"] {
		if flag, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "="); !listed(kubeletFlags, flag) {
			return fmt.Errorf("kubelet exited: failed to parse kubelet flag: unknown flag: --%s", flag)
		}
	}
	for key := range c.labels() {
		if reservedLabel.MatchString(key) && !allowedLabel.MatchString(key) {
			return fmt.Errorf("kubelet exited: unknown 'kubernetes.io' or 'k8s.io' labels specified with --node-labels: [%s]", key)
		}
	}
	for _, taint := range c.split("node-taint") {
		if !taintForm.MatchString(taint) {
			return fmt.Errorf("kubelet exited: invalid taint spec: %s", taint)
		}
	}
	return nil
}

func (c *config) kubeletArg(flag string) (value string) {
	for _, arg := range c.flags["kubelet-arg"] {
		if rest, ok := strings.CutPrefix(strings.TrimLeft(arg, "-"), flag+"="); ok {
			value = rest
		}
	}
	return value
}

func (c *config) labels() map[string]string {
	labels := map[string]string{"kubernetes.io/hostname": c.name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"}
	for _, label := range append(c.split("node-label"), strings.Split(c.kubeletArg("node-labels"), ",")...) {
		if key, value, _ := strings.Cut(label, "="); key != "" {
			labels[key] = value
		}
	}
	return labels
}

func (c *config) checkProfile() error {
	profile := c.get("profile")
	if profile != "" && !listed("cis etcd", profile) {
		return fmt.Errorf("invalid value provided for --profile flag: %s", profile)
	}
	if profile != "" && c.command == "server" {
		_, userErr := user.Lookup("etcd")
		_, groupErr := user.LookupGroup("etcd")
		if err := errors.Join(userErr, groupErr); err != nil {
			return fmt.Errorf("missing required: %w", err)
		}
	}
	if profile != "cis" && !c.on("protect-kernel-defaults") {
		return nil
	}
	for key, want := range map[string]string{
		"vm/overcommit_memory": "1", "vm/panic_on_oom": "0", "kernel/panic": "10", "kernel/panic_on_oops": "1",
	} {
		if got := strings.TrimSpace(content("/proc/sys/" + key)); got != want {
			return fmt.Errorf("invalid kernel parameter value %s=%s - expected %s", key, got, want)
		}
	}
	return nil
}

// unpack fills the directory that the real engines extract their programs into.
func (c *config) unpack() error {
	err := os.MkdirAll(c.binDir()+"/aux", 0o755)
	if c.product == k3s {
		for tool := range strings.FieldsSeq("iptables iptables-save iptables-restore ip6tables ip6tables-save ip6tables-restore") {
			err = errors.Join(err, link("/usr/sbin/xtables-nft-multi", c.binDir()+"/aux/"+tool))
		}
		return errors.Join(err, link(filepath.Dir(c.binDir()), c.data("data/current")))
	}
	if shim := c.binDir() + "/" + shimName; !exists(shim) {
		err = errors.Join(err, write(shim, content("/proc/self/exe")), os.Chmod(shim, 0o755), os.Link(shim, c.binDir()+"/"+proxyName))
	}
	return errors.Join(err, link(c.program("kubectl"), c.binDir()+"/kubectl"), link(c.binDir(), c.data("bin")))
}

func (c *config) binDir() string {
	return c.data("data/" + strings.ReplaceAll(c.version(), "+", "-") + "-" + digest(c.version())[:12] + "/bin")
}
