package host

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/survey"
)

// uninitialised is on a Node until a cloud's controller, which a later resource may install, has seen it.
const uninitialised = "node.cloudprovider.kubernetes.io/uninitialized"

// AddOnsWork fails unless DNS serves, and the network's daemons run on the named one of the cluster's nodes.
func (c *Cluster) AddOnsWork(ctx context.Context, name string, nodes []survey.Node) error {
	if slices.ContainsFunc(nodes, func(n survey.Node) bool {
		return slices.ContainsFunc(n.Taints, func(t cluster.Taint) bool { return t.Key == uninitialised })
	}) {
		return nil
	}
	addOns, err := listed(ctx, c, "the add-ons", "list_add_ons", survey.ParseAddOns)
	if err != nil {
		return err
	}
	if pod := addOns.Unready(name); pod != nil {
		said, _ := c.Leader.Output(ctx, "kube", "--request-timeout=5s", "logs", "--namespace="+pod.Namespace, "--tail=1", pod.Name)
		return fmt.Errorf("the cluster's own pod %s/%s is not Ready (%s), so pods would lack DNS or a network. Mend that and apply again",
			pod.Namespace, pod.Name, cmp.Or(strings.Trim(pod.Why+": "+strings.TrimSpace(string(said)), ": "), "starting"))
	}
	// A node that is down holds a rollout up for as long as it is.
	whole := !slices.ContainsFunc(nodes, func(n survey.Node) bool { return !n.Ready })
	for _, r := range addOns.Rollouts {
		if !r.Serves || whole && !r.Done {
			return fmt.Errorf("%s has not finished rolling out; see its pods in kube-system", r.Name)
		}
	}
	return nil
}
