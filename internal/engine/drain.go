package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/drift"
	"terraform-provider-cargoship/internal/remote"
)

// drain cordons a node and evicts its pods. One that is not Ready is only
// cordoned, since nothing there would finish an eviction. A drain that fails
// leaves the node as it was.
func (r *run) drain(ctx context.Context, m *machine) error {
	if m.Node == nil {
		return nil
	}
	ready, err := r.setCordon(ctx, m, true)
	if err != nil || !ready {
		return err
	}
	d := r.Spec.Drain
	args := []string{
		"drain", m.NodeName, "--ignore-daemonsets", "--timeout=" + d.Timeout.String(),
		fmt.Sprint("--delete-emptydir-data=", d.DeleteEmptyDirData), fmt.Sprint("--force=", d.Force),
	}
	if d.GracePeriod > 0 {
		args = append(args, fmt.Sprint("--grace-period=", int(max(d.GracePeriod, time.Second).Seconds())))
	}
	err = within(ctx, d.Timeout+time.Minute, func(ctx context.Context) error { return r.leader.sh.Do(ctx, "attended kube", args...) })
	if err == nil || ctx.Err() != nil {
		return err
	}
	return errors.Join(r.explainDrain(ctx, err), r.uncordon(ctx, m))
}

// explainDrain names the budgets in the way, which kubectl does not, and says each line once.
func (r *run) explainDrain(ctx context.Context, err error) error {
	text := err.Error()
	if exit, ok := errors.AsType[*remote.ExitError](err); ok {
		var lines []string
		for line := range strings.Lines(exit.Stderr) {
			if !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
		text = strings.Join(lines, "")
	}
	blockers := ""
	if view, err := prober().Cluster(ctx, r.leader.conn); err == nil && len(view.BlockingBudgets) > 0 {
		blockers = " The disruption budgets that allow no eviction: " + strings.Join(view.BlockingBudgets, ", ") + "."
	}
	return fmt.Errorf("its node could not be drained, and is left as it was.%s Make room, or adjust the drain attribute.\n%s", blockers, text)
}

func (r *run) uncordon(ctx context.Context, m *machine) error {
	_, err := r.setCordon(ctx, m, false)
	return err
}

// setCordon sets or lifts a cordon together with the mark that makes it ours,
// and leaves an operator's alone. It reports whether the node is Ready.
func (r *run) setCordon(ctx context.Context, m *machine, on bool) (ready bool, err error) {
	err = poll(ctx, r.Spec.Timeout, func(ctx context.Context) error {
		node, err := r.node(ctx, m.NodeName)
		if err != nil {
			return err
		}
		ready = node.Ready
		if on && node.Cordoned || !on && node.Annotations[drift.OurCordon] == "" {
			return nil
		}
		var patch nodePatch
		patch.Metadata.ResourceVersion, patch.Spec.Unschedulable = node.ResourceVersion, &on
		patch.Metadata.Annotations = map[string]*string{drift.OurCordon: nil}
		if on {
			patch.Metadata.Annotations[drift.OurCordon] = new("true")
		}
		return r.patchNode(ctx, m.NodeName, patch)
	})
	return ready, err
}
