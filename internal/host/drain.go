package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/collection"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/survey"
	"terraform-provider-cargoship/internal/wait"
)

// Drain cordons a node and evicts its pods. One that is not Ready is only
// cordoned, since nothing there would finish an eviction. A drain that fails
// lifts its cordon, unless that is to stay.
func (c *Cluster) Drain(ctx context.Context, node string, d cluster.Drain, stays bool) error {
	ready, err := c.setCordon(ctx, node, true)
	if err != nil || !ready {
		return err
	}
	if !c.managed.Load() {
		c.managed.Store(c.Leader.run(ctx, call{runner: "attended", function: "await_manager"}) == nil)
	}
	c.moveDNS(ctx, node, d.Timeout)
	args := []string{
		"drain", node, "--ignore-daemonsets", "--timeout=" + d.Timeout.String(),
		fmt.Sprint("--delete-emptydir-data=", d.DeleteEmptyDirData), fmt.Sprint("--force=", d.Force),
	}
	if d.GracePeriod > 0 {
		args = append(args, fmt.Sprint("--grace-period=", int(max(d.GracePeriod, time.Second).Seconds())))
	}
	drain := call{runner: "attended", function: "kube", args: args}
	err = wait.Within(ctx, d.Timeout+time.Minute, func(ctx context.Context) error { return c.Leader.run(ctx, drain) })
	if err == nil || ctx.Err() != nil {
		return err
	}
	if err = c.explainDrain(ctx, err); stays {
		return err
	}
	return errors.Join(err, c.Uncordon(ctx, node))
}

// ControllerRestarts has the next drain wait for the controller manager.
func (c *Cluster) ControllerRestarts() { c.managed.Store(false) }

// moveDNS has a DNS pod serve elsewhere before a drain takes the last. They have no disruption
// budget, and a new cluster starts them all on its first node. Where it cannot, the drain goes on.
func (c *Cluster) moveDNS(ctx context.Context, node string, patience time.Duration) {
	list := func(ctx context.Context) []survey.AddOnPod {
		out, _ := c.Leader.Output(ctx, "kube", "--request-timeout=10s", "get", "--raw", "/api/v1/namespaces/kube-system/pods?labelSelector=k8s-app%3Dkube-dns")
		addOns, _ := survey.ParseAddOns(out)
		return addOns.Pods
	}
	here := func(p survey.AddOnPod) bool { return p.Ready && p.Node == node }
	elsewhere := func(p survey.AddOnPod) bool { return p.Ready && p.Node != node }
	pods := list(ctx)
	if len(pods) < 2 || !slices.ContainsFunc(pods, here) || slices.ContainsFunc(pods, elsewhere) {
		return
	}
	if nodes, _ := c.nodes(ctx); !slices.ContainsFunc(nodes, func(n survey.Node) bool { return n.Ready && !n.Cordoned }) {
		return
	}
	if !slices.ContainsFunc(pods, func(p survey.AddOnPod) bool { return !here(p) }) {
		eviction := fmt.Appendf(nil, `{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": %q}}`, pods[0].Name)
		if c.Leader.Feed(ctx, eviction, "kube", "create", "--raw", "/api/v1/namespaces/kube-system/pods/"+pods[0].Name+"/eviction", "-f", "-") != nil {
			return
		}
	}
	_ = wait.Until(ctx, min(patience, time.Minute), func(ctx context.Context) error {
		if !slices.ContainsFunc(list(ctx), elsewhere) {
			return errors.New("no DNS pod serves on another node")
		}
		return nil
	})
}

// explainDrain names the budgets in the way, which kubectl does not, and says each line once.
func (c *Cluster) explainDrain(ctx context.Context, err error) error {
	text := err.Error()
	if exit, ok := errors.AsType[*remote.ExitError](err); ok {
		text = strings.Join(collection.Unique(lines(exit.Stderr)), "\n")
	}
	text = strings.NewReplacer("use --force", "set drain.force", "use --delete-emptydir-data", "set drain.delete_emptydir_data").Replace(text)
	blockers := ""
	if seen, err := c.Leader.Survey(ctx); err == nil && len(seen.BlockingBudgets) > 0 {
		blockers = " The disruption budgets that allow no eviction: " + strings.Join(seen.BlockingBudgets, ", ") + "."
	}
	return fmt.Errorf("its node could not be drained, and is left as it was.%s Make room, or adjust the drain attribute.\n%s", blockers, text)
}

// Uncordon lifts a cordon of ours, and leaves an operator's alone.
func (c *Cluster) Uncordon(ctx context.Context, node string) error {
	_, err := c.setCordon(ctx, node, false)
	return err
}

// setCordon sets or lifts a cordon together with the mark that makes it ours. A host without a Node has none to set.
func (c *Cluster) setCordon(ctx context.Context, name string, on bool) (ready bool, err error) {
	edit := func(node *survey.Node, patch *NodePatch) bool {
		ready, patch.Spec.Unschedulable, patch.Metadata.Annotations = node.Ready, &on, map[string]*string{survey.OurCordon: nil}
		if on {
			patch.Metadata.Annotations[survey.OurCordon] = new("true")
			return !node.Cordoned
		}
		return node.Annotations[survey.OurCordon] != ""
	}
	err = c.Await(ctx, func(ctx context.Context) error {
		if err := c.patchNode(ctx, name, edit); !errors.Is(err, errNoNode) {
			return err
		}
		return nil
	})
	return ready, err
}
