// Package lab runs throwaway Linux hosts on one machine, for the tests and the demo.
//
// A host is a runc container with systemd as PID 1, OpenSSH, sudo, and its own file system, address and firewall.
// The hosts of a lab share a bridge with a load balancer and have no route out. The package also fetches the tools
// that tests need and builds offline packages of real Kubernetes; whatever is missing is made on first use and cached.
package lab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"
)

const (
	stateVersion = 1
	stateFile    = "lab.json"

	// parallelHosts bounds how many hosts boot or stop at once.
	parallelHosts = 8
)

var validName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,47}$`)

// Role is what a host is meant to become, spelled as the provider spells it.
type Role string

// The roles of hosts. The load balancer forwards to the controllers.
const (
	Controller Role = "controller"
	Worker     Role = "worker"
)

// Options says how many hosts a lab has, and how they are connected.
type Options struct {
	Controllers int
	Workers     int
	Network
}

// Network is the shape of a lab's network.
type Network struct {
	Family Family `json:"ip_family,omitempty"`
	// SecondNetwork leaves the first to SSH and the load balancer. The hosts then reach each other at their private addresses only.
	SecondNetwork bool `json:"second_network,omitempty"`
}

// Host is one machine of a lab.
type Host struct {
	Address string `json:"address"`
	Role    Role   `json:"role"`
	// PrivateAddress is on the second network, if there is one.
	PrivateAddress string `json:"private_address,omitempty"`
}

// Lab is a set of hosts named c1, c2... and w1, w2..., behind a load balancer.
type Lab struct {
	Name string `json:"name"`
	// KeyPath is a private key that every host accepts for root and for ops, who has passwordless sudo.
	KeyPath string `json:"key_path"`
	// LoadBalancer is the address that forwards ports 6443 and 9345 to the controllers.
	LoadBalancer string `json:"load_balancer"`
	// SpareAddress is on the hosts' network, and unused.
	SpareAddress string          `json:"spare_address"`
	Hosts        map[string]Host `json:"hosts"`
	Subnet       netip.Prefix    `json:"subnet"`
	Network

	dir   string
	image string
}

// state is what one process leaves for the next.
type state struct {
	Version int    `json:"version"`
	Image   string `json:"image"`
	Lab     *Lab   `json:"lab"`
}

// Up boots a new lab and returns once every host accepts SSH. A lab that fails to boot is removed.
func Up(ctx context.Context, name string, opts Options) (*Lab, error) {
	if opts.Controllers < 0 || opts.Controllers > maxControllers || opts.Workers < 0 || opts.Workers > maxWorkers ||
		opts.Controllers+opts.Workers == 0 {
		return nil, fmt.Errorf("a lab needs at least one host, and takes up to %d controllers and %d workers",
			maxControllers, maxWorkers)
	}
	if !slices.Contains([]Family{"", IPv4, Dual, IPv6}, opts.Family) {
		return nil, fmt.Errorf("%q is not an IP family: choose ipv4, dual or ipv6", opts.Family)
	}
	l, err := locate(name)
	if err != nil {
		return nil, err
	}
	l.Network = opts.Network
	if l.image, err = hostImage(ctx); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(l.dir), 0o700); err != nil {
		return nil, fmt.Errorf("creating lab %q: %w", name, err)
	}
	if err := os.Mkdir(l.dir, 0o700); errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("lab %q already exists: pick another name, or remove it with `lab down %s`", name, name)
	} else if err != nil {
		return nil, fmt.Errorf("creating lab %q: %w", name, err)
	}
	if err := l.create(ctx, opts); err != nil {
		return nil, errors.Join(fmt.Errorf("booting lab %q: %w", name, err), l.Down(ctx))
	}
	return l, nil
}

func (l *Lab) create(ctx context.Context, opts Options) error {
	if err := l.createNetwork(ctx); err != nil {
		return err
	}
	l.assignAddresses(opts)
	l.KeyPath = filepath.Join(l.dir, "id_ed25519")
	if err := writeEd25519Key(l.KeyPath); err != nil {
		return err
	}
	data, err := json.Marshal(state{Version: stateVersion, Image: l.image, Lab: l})
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(l.dir, stateFile), data, 0o600); err != nil {
		return err
	}

	// A failure does not cancel the other boots: runc cannot clean up after a start that was cut short.
	var g errgroup.Group
	g.SetLimit(parallelHosts)
	g.Go(func() error { return l.Rebuild(ctx, balancerHost) })
	for host := range l.Hosts {
		g.Go(func() error { return l.Rebuild(ctx, host) })
	}
	return g.Wait()
}

// Open finds a lab that is up, whichever process booted it.
func Open(name string) (*Lab, error) {
	l, err := locate(name)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(filepath.Join(l.dir, stateFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no lab %q: boot it with `lab up %s`", name, name)
	} else if err != nil {
		return nil, fmt.Errorf("opening lab %q: %w", name, err)
	}
	s := state{Lab: l}
	if err := json.Unmarshal(data, &s); err != nil || s.Version != stateVersion {
		return nil, fmt.Errorf("lab %q is damaged or from another version: remove it with `lab down %s`", name, name)
	}
	l.image = s.Image
	return l, nil
}

// Down removes the lab of that name, however far its boot got. A lab that does not exist is no error.
func Down(ctx context.Context, name string) error {
	l, err := locate(name)
	if err != nil {
		return err
	}
	return l.Down(ctx)
}

// Down removes the lab's processes, network and files. It runs to the end even when ctx is cancelled.
func (l *Lab) Down(ctx context.Context) error {
	if err := Supported(); err != nil {
		return err
	}
	// The children of a process that was just killed may still be adding to the lab.
	var err error
	for range 5 {
		if err = l.remove(context.WithoutCancel(ctx)); err == nil {
			return nil
		}
		time.Sleep(500 * time.Millisecond)
	}
	return fmt.Errorf("removing lab %q: %w", l.Name, err)
}

// remove goes by what exists, not by the state file, which a crash may have left unwritten.
func (l *Lab) remove(ctx context.Context) error {
	lock := flock.New(l.bootLock())
	if err := lock.Lock(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	defer lock.Close()

	containers, err := os.ReadDir(l.runcRoot())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var g errgroup.Group
	g.SetLimit(parallelHosts)
	for _, c := range containers {
		g.Go(func() error { return l.kill(ctx, c.Name()) })
	}
	if err := errors.Join(g.Wait(), l.killVM()); err != nil {
		return err
	}
	if err := l.removeNetwork(ctx); err != nil {
		return err
	}
	return os.RemoveAll(l.dir)
}

func locate(name string) (*Lab, error) {
	if !validName.MatchString(name) {
		return nil, fmt.Errorf("lab name %q is not valid: use up to 48 lower-case letters, digits and dashes", name)
	}
	root, err := cacheRoot()
	if err != nil {
		return nil, err
	}
	return &Lab{Name: name, dir: filepath.Join(root, "labs", name)}, nil
}
