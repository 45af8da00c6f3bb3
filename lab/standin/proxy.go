//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"time"
)

const (
	proxyName  = "kube-proxy"
	proxyFlags = `v vmodule proxy-mode metrics-bind-address healthz-bind-address hostname-override cluster-cidr nodeport-addresses
		conntrack-max-per-core ipvs-scheduler ipvs-strict-arp masquerade-all feature-gates`
)

func checkProxy(args []string) error {
	for _, arg := range args {
		if flag, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "="); !listed(proxyFlags, flag) {
			return fmt.Errorf("unknown flag: --%s", flag)
		}
	}
	return nil
}

// runProxy reads its flags, and does nothing else.
func runProxy(ctx context.Context, args []string) error {
	if err := checkProxy(args); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		return err
	}
	<-ctx.Done()
	return nil
}

// startProxy fails with kube-proxy on k3s, which holds it. On RKE2 that is a pod, and the engine takes no notice.
func (n *node) startProxy(ctx context.Context) error {
	if n.product == k3s {
		return checkProxy(n.flags["kube-proxy-arg"])
	}
	m := n.component(proxyName, map[string]string{"hostname-override": n.name})
	m.Path = n.binDir() + "/" + proxyName
	go func() {
		for err := n.runPod(ctx, m); pause(ctx, time.Second); err = n.runPod(ctx, m) {
			log.Printf("Restarting: %v", err)
		}
	}()
	return nil
}
