//go:build linux

// Command standin takes the place of k3s or RKE2 on lab hosts, whichever its file is named after.
//
// It runs a real etcd, API server, controller manager, scheduler and Helm. Nodes and pods are simulated: no container
// runs and no image is imported. Its supervisor protocol and snapshot format are its own. README.md lists what it copies.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// kubernetesVersion is set by the linker.
var kubernetesVersion = "0.0.0"

// product is the engine being imitated.
type product string

const (
	k3s  product = "k3s"
	rke2 product = "rke2"
)

func (p product) pick(forK3s, forRKE2 string) string {
	if p == k3s {
		return forK3s
	}
	return forRKE2
}

func (p product) version() string        { return "v" + kubernetesVersion + p.pick("+k3s1", "+rke2r1") }
func (p product) supervisorPort() string { return p.pick("6443", "9345") }
func (p product) etc(name string) string { return filepath.Join("/etc/rancher", string(p), name) }
func (p product) route(name string) string {
	return "/v1-" + string(p) + "/" + name
}

func (p product) program(name string) string {
	return "/usr/local/lib/" + string(p) + "-standin/" + name
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	err := run(ctx, filepath.Base(os.Args[0]), os.Args[1:])
	stopped := ctx.Err() != nil
	stop()
	if err != nil && !stopped {
		log.Fatalf("level=fatal msg=%q", err)
	}
}

func run(ctx context.Context, name string, args []string) error {
	if name == shimName {
		return runShim(ctx)
	}
	if name == proxyName {
		return runProxy(ctx, args)
	}
	p := k3s
	if strings.HasPrefix(name, string(rke2)) {
		p = rke2
	}
	if len(args) == 0 {
		return errors.New("usage: " + name + " server|agent|etcd-snapshot|certificate")
	}
	switch command, args := args[0], args[1:]; {
	case command == "--version" || command == "-v":
		fmt.Printf("%s version %s (00000000)\ngo version %s\n", p.pick("k3s", name), p.version(), runtime.Version())
		return nil
	case command == "kubectl" && p == k3s:
		env := os.Environ()
		if os.Getenv("KUBECONFIG") == "" {
			env = append(env, "KUBECONFIG="+p.etc("k3s.yaml"))
		}
		return syscall.Exec(p.program("kubectl"), append([]string{"kubectl"}, args...), env)
	case command == "server" || command == "agent" || command == "etcd-snapshot" || command == "certificate":
		c, err := loadConfig(p, command, args)
		if err != nil {
			return err
		}
		return map[string]func(context.Context, *config) error{
			"server": runServer, "agent": runAgent, "etcd-snapshot": runSnapshot, "certificate": runCertificate,
		}[command](ctx, c)
	default:
		return fmt.Errorf("no help topic for '%s'", command)
	}
}
