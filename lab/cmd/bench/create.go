//go:build linux

package main

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"terraform-provider-cargoship/internal/bundle"
	"terraform-provider-cargoship/internal/bundle/source"
	"terraform-provider-cargoship/internal/yamldoc"
	"terraform-provider-cargoship/lab"
)

//go:embed create.sh
var createScript string

// measureCreate builds the same real cluster with the provider and with a script, each time on fresh hosts.
func measureCreate(b *bench) error {
	if err := lab.Install(b.ctx, map[string]string{"ssh": "openssh-client"}); err != nil {
		return err
	}
	pkg, err := lab.Package(b.ctx, lab.Lean, "old")
	if err != nil {
		return err
	}
	tree := filepath.Join(b.dir, "tree")
	if err := b.layOut(pkg, tree); err != nil {
		return fmt.Errorf("laying the package out for the script: %w", err)
	}
	w, err := b.workspace("create", pkg, b.lab.Hosts)
	if err != nil {
		return err
	}
	script := func() error {
		return finish(b.script(createScript, tree, b.addresses("c1"), b.addresses("c2", "c3"), b.addresses("w1", "w2")))
	}
	var times [2][]float64
	for range rounds {
		for i, create := range []func() error{script, func() error { return finish(w.apply()) }} {
			if err := errors.Join(b.rebuild(), os.RemoveAll(w.file("terraform.tfstate"))); err != nil {
				return err
			}
			seconds, err := timed(create)
			if err == nil {
				err = b.checkReady()
			}
			if err != nil {
				return err
			}
			say("%s created a kubeadm cluster in %.0f s", []string{"the script", "the provider"}[i], seconds)
			times[i] = append(times[i], seconds)
		}
	}
	theirs, ours := median(times[0]), median(times[1])
	b.add("Create 3+2 kubeadm hosts, over a script", ours/theirs, target{must: 0.9, aim: 0.7, unit: "%.2fx"}, "%.0f s and %.0f s", ours, theirs)
	return nil
}

func (b *bench) rebuild() error {
	var group errgroup.Group
	for host := range b.lab.Hosts {
		group.Go(func() error { return b.lab.Rebuild(b.ctx, host) })
	}
	return group.Wait()
}

func (b *bench) checkReady() error {
	nodes, err := b.lab.Exec(b.ctx, "c1", nil, "kubectl", "--kubeconfig", "/etc/kubernetes/admin.conf", "get", "nodes")
	if err == nil && strings.Count(nodes, " Ready ") != len(b.lab.Hosts) {
		return fmt.Errorf("not every host is a Ready node:\n%s", nodes)
	}
	return err
}

// layOut writes the package's files under their paths on a host, with a kubeadm
// configuration. The script is not charged for this, as the provider is.
func (b *bench) layOut(archive, tree string) (err error) {
	pkg, err := source.Client{}.Open(b.ctx, archive, source.Options{CacheDir: filepath.Join(b.dir, "script-cache")})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pkg.Close()) }()
	selection, err := pkg.Select(bundle.Target{Arch: "amd64", Role: "controller"})
	if err != nil {
		return err
	}
	write := func(target string, mode os.FileMode, content []byte) error {
		path := filepath.Join(tree, target)
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, mode))
	}
	for _, f := range selection.Files {
		content, err := pkg.Content(b.ctx, f)
		if err != nil {
			return err
		}
		data, err := io.ReadAll(content)
		if err := errors.Join(err, content.Close(), write(f.Target, f.Mode, data)); err != nil {
			return err
		}
	}
	cluster, errCluster := yamldoc.Marshal(yamldoc.Merge(pkg.Engine.Config, yamldoc.Map{
		"apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "ClusterConfiguration",
		"kubernetesVersion": "v" + pkg.EngineVersion, "controlPlaneEndpoint": b.lab.LoadBalancer + ":6443",
	}))
	kubelet, errKubelet := yamldoc.Marshal(yamldoc.Merge(pkg.Engine.Kubelet, yamldoc.Map{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"}))
	return errors.Join(errCluster, errKubelet, write("/etc/kubeadm.yaml", 0o600, append(cluster, kubelet...)))
}
