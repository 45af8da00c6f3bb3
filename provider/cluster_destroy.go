package provider

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cargoship/internal/cluster"
)

// planDestroy refuses to let a cluster go unless state says how.
func (r *clusterResource) planDestroy(ctx context.Context, prior *clusterModel, stored private, resp *resource.ModifyPlanResponse) {
	switch prior.OnDestroy {
	case types.StringValue(destroyForget):
		resp.Diagnostics.AddWarning("cargoship will forget "+prior.Name.String(), "The cluster leaves state and keeps running. No host is contacted.")
	case types.StringValue(destroyUninstall):
		resp.Diagnostics.AddWarning("cargoship will uninstall "+prior.Name.String(), r.describeUninstall(ctx, prior))
	default:
		fail(&resp.Diagnostics, "", destroyRefusal(prior), "")
		return
	}
	stored.Destroy = true
	stored.write(ctx, resp.Private, &resp.Diagnostics)
}

func destroyRefusal(prior *clusterModel) error {
	return cluster.Problems{{Summary: "Destroy refused", Detail: "The cluster " + prior.Name.String() + " has on_destroy = \"refuse\", the default, so nothing was changed.\n\n" +
		"If its block was deleted or renamed by mistake, restore it or add a moved block. To let it go, first apply on_destroy = \"uninstall\" " +
		"to wipe its hosts, or on_destroy = \"forget\" to leave it running."}}
}

// describeUninstall says which machines are wiped, and what data goes with them.
func (r *clusterResource) describeUninstall(ctx context.Context, prior *clusterModel) string {
	var hosts []string
	nodes := prior.nodeFacts()
	for _, key := range slices.Sorted(maps.Keys(prior.Hosts)) {
		switch name := nodes[key].NodeName.ValueString(); {
		case nodes[key].Removed.ValueBool():
		case name != "" && name != key:
			hosts = append(hosts, fmt.Sprintf("%s (Node %s)", key, name))
		default:
			hosts = append(hosts, key)
		}
	}
	text := "The engine and all of the cluster's data are wiped, without draining, from each of these hosts that proves to be part of it: " + strings.Join(hosts, ", ") + ".\n\n" +
		"That is the datastore with every object and Secret, the snapshots on the controllers, and every volume in the engine's directories."
	if r.unknown || r.blind {
		return text
	}
	wiped, left, told := r.engine.Claims(ctx, prior.spec(r.settings, prior).Hosts, prior.ID.ValueString())
	if !told {
		return text + " No controller said which claims have such volumes."
	}
	if len(wiped) > 0 {
		text += " The data of these claims is deleted: " + strings.Join(wiped, ", ") + "."
	}
	if len(left) > 0 {
		text += " The data of these claims is elsewhere on the hosts, and stays there: " + strings.Join(left, ", ") + "."
	}
	return text
}
