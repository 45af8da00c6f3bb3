package host

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/wait"
	"terraform-provider-cargoship/internal/yamldoc"
)

// Cluster is what the machines of a run share. Its operations are kubectl on
// one controller, since a firewall may admit nothing but SSH.
type Cluster struct {
	// Leader is the controller that gives access, or nil if none can.
	Leader *Machine
	// Timeout bounds each call and each wait.
	Timeout time.Duration
	Engine  Engine
	Prober  survey.Prober

	uid    atomic.Value
	lists  singleflight.Group
	spread spread
	// archives has the images that have been measured, by Source.
	archives sync.Map
	// managed is set once the controller manager is known to lead, until a controller restarts.
	managed atomic.Bool
	// installed has the HelmCharts that have been waited for.
	installed sync.Map
}

// Machine returns a host of the cluster, starting from a copy of its record.
func (c *Cluster) Machine(key string, conn remote.Conn, r *record.Record) *Machine {
	return &Machine{
		Shell: NewShell(conn, c.Engine), Key: key, Address: r.PrivateAddress, Record: r.Clone(), Cluster: c,
		transfers: transferShell(conn, ""), network: networkOf(r.PrivateAddress),
	}
}

// UID is empty until the cluster exists.
func (c *Cluster) UID() string {
	uid, _ := c.uid.Load().(string)
	return uid
}

// SetUID may be called while other hosts save their records.
func (c *Cluster) SetUID(uid string) { c.uid.Store(uid) }

// Await repeats try until it succeeds, within the timeout.
func (c *Cluster) Await(ctx context.Context, try func(context.Context) error) error {
	return wait.Until(ctx, c.Timeout, try)
}

var errNoNode = errors.New("the cluster has no Node")

// listed gives a list that all hosts waiting at that moment share.
func listed[List any](ctx context.Context, c *Cluster, what, function string, parse func([]byte) (List, error)) (List, error) {
	shared, err, _ := c.lists.Do(function, func() (any, error) {
		out, err := c.Leader.Output(ctx, function)
		if err != nil {
			return nil, fmt.Errorf("listing %s on %s: %w", what, c.Leader.Key, err)
		}
		return parse(out)
	})
	list, _ := shared.(List)
	return list, err
}

func (c *Cluster) nodes(ctx context.Context) ([]survey.Node, error) {
	return listed(ctx, c, "nodes", "list_nodes", survey.ParseNodes)
}

// Node finds a Node, and returns with it all that were listed.
func (c *Cluster) Node(ctx context.Context, name string) (node *survey.Node, all []survey.Node, err error) {
	if all, err = c.nodes(ctx); err != nil {
		return nil, nil, err
	}
	if node = collection.Find(all, func(n survey.Node) bool { return n.Name == name }); node == nil {
		return nil, nil, fmt.Errorf("%w %q", errNoNode, name)
	}
	return node, all, nil
}

// NodePatch is a JSON merge patch, in which a nil value deletes.
type NodePatch struct {
	Metadata struct {
		// ResourceVersion makes the patch fail if the Node has changed since it was read.
		ResourceVersion string             `json:"resourceVersion,omitempty"`
		Labels          map[string]*string `json:"labels,omitempty"`
		Annotations     map[string]*string `json:"annotations,omitempty"`
	} `json:"metadata"`
	Spec struct {
		Taints        *[]cluster.Taint `json:"taints,omitempty"`
		Unschedulable *bool            `json:"unschedulable,omitempty"`
	} `json:"spec"`
}

// PatchNode reads a Node and applies what edit makes of it, until no other
// writer comes between. edit returns false to leave it as it is.
func (c *Cluster) PatchNode(ctx context.Context, name string, edit func(*survey.Node, *NodePatch) bool) error {
	return c.Await(ctx, func(ctx context.Context) error { return c.patchNode(ctx, name, edit) })
}

func (c *Cluster) patchNode(ctx context.Context, name string, edit func(*survey.Node, *NodePatch) bool) error {
	node, _, err := c.Node(ctx, name)
	var patch NodePatch
	if err != nil || !edit(node, &patch) {
		return err
	}
	patch.Metadata.ResourceVersion = node.ResourceVersion
	body, err := json.Marshal(patch)
	if err != nil {
		return wait.Final(err)
	}
	return c.Leader.Feed(ctx, body, "kube", "patch", "node", name, "--type=merge", "--patch-file=/dev/stdin")
}

// LeaseRenewed is when a node's kubelet last gave a sign of life.
func (c *Cluster) LeaseRenewed(ctx context.Context, node string) (time.Time, error) {
	var lease struct{ Spec struct{ RenewTime time.Time } }
	out, err := c.Leader.Output(ctx, "kube", "--request-timeout=5s", "get", "--raw", "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/"+node)
	if err != nil {
		return time.Time{}, fmt.Errorf("reading its node's lease on %s: %w", c.Leader.Key, err)
	}
	err = json.Unmarshal(out, &lease)
	return lease.Spec.RenewTime, err
}

// DeleteNode deletes a Node, if it is there.
func (c *Cluster) DeleteNode(ctx context.Context, name string) error {
	return c.Await(ctx, func(ctx context.Context) error { return c.Leader.Do(ctx, "delete_node", name) })
}

// RemoveMember removes a node's etcd member. It checks that the member is gone,
// since a removal can succeed at nothing, and waits for the others to serve again.
func (c *Cluster) RemoveMember(ctx context.Context, id uint64, node string) error {
	return c.Await(ctx, func(ctx context.Context) error {
		members, err := c.Leader.Members(ctx)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(members, func(m survey.Member) bool { return m.ID == id }) {
			return c.Leader.Serves(ctx)
		}
		if err := c.Leader.Do(ctx, "remove_member", strconv.FormatUint(id, 10)); err != nil {
			return fmt.Errorf("removing the etcd member of %s: %w", node, err)
		}
		return fmt.Errorf("etcd still lists the member of %s", node)
	})
}

// MintToken makes a bootstrap token for one join, in the default group of the
// given engine. It expires by the controller's clock as well as ours, given the
// skew that a plan allows.
func (c *Cluster) MintToken(ctx context.Context, engine string) (string, error) {
	random := strings.ToLower(rand.Text())
	id, secret := random[:6], random[6:22]
	body, err := json.Marshal(yamldoc.Map{
		"metadata": yamldoc.Map{"name": "bootstrap-token-" + id},
		"type":     "bootstrap.kubernetes.io/token",
		"stringData": yamldoc.Map{
			"token-id": id, "token-secret": secret,
			"expiration":                     time.Now().Add(c.Timeout + 5*time.Minute).UTC().Format(time.RFC3339),
			"usage-bootstrap-authentication": "true",
			"auth-extra-groups":              "system:bootstrappers:" + engine + ":default-node-token",
		},
	})
	if err != nil {
		return "", err
	}
	err = c.Leader.Feed(ctx, body, "kube", "create", "--raw", "/api/v1/namespaces/kube-system/secrets", "-f", "-")
	if exit, ok := errors.AsType[*remote.ExitError](err); ok && strings.Contains(exit.Stderr, "(AlreadyExists)") {
		err = nil // an earlier try had timed out, and landed
	}
	return id + "." + secret, err
}
