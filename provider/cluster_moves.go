package provider

import (
	"maps"
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

// supposeUnmoved plans a joined host whose way in is not known yet through the one that
// state has. Its instance_id says that it stays the same machine, and so needs the same steps.
func (c *config) supposeUnmoved(prior *clusterModel) {
	c.supposed = map[string][]string{}
	nodes := prior.nodeFacts()
	for key, unknown := range c.unknownIn {
		if !nodes[key].joined() || slices.ContainsFunc(unknown, func(name string) bool { return !tellsMachine(name) }) {
			continue
		}
		now, was := c.Hosts[key], prior.Hosts[key]
		isEndpoint := now.role().IsController() && !c.hasBalancer()
		if now.InstanceID.IsNull() || !now.InstanceID.Equal(was.InstanceID) || now.leaving() || isEndpoint {
			continue
		}
		now.connectionModel = was.connectionModel
		for name, field := range map[string][2]*types.String{
			"hostname": {&now.Hostname, &was.Hostname}, "private_address": {&now.PrivateAddress, &was.PrivateAddress},
			"private_interface": {&now.PrivateInterface, &was.PrivateInterface},
		} {
			if slices.Contains(unknown, name) {
				*field[0] = *field[1]
			}
		}
		c.Hosts[key], c.supposed[key] = now, unknown
		delete(c.unknownIn, key)
	}
}

// withdrawSupposition makes the hosts unknown again if one of them did not answer at its old address, and so may need anything.
func (c *config) withdrawSupposition(missed []string) bool {
	if !slices.ContainsFunc(missed, func(key string) bool { return c.supposed[key] != nil }) {
		return false
	}
	maps.Copy(c.unknownIn, c.supposed)
	c.supposed = nil
	return true
}

// onlyMoves reports whether c differs from state in nothing but how hosts are reached.
func (c *config) onlyMoves(prior *clusterModel, edited []string) bool {
	return slices.Equal(edited, []string{"hosts"}) && maps.EqualFunc(prior.Hosts, c.Hosts, func(was, now hostModel) bool {
		now.connectionModel = was.connectionModel
		return reflect.DeepEqual(was, now)
	})
}

// movedOutputs are those of a plan with no step that only moves hosts. applied_at stays, which says that there is no work.
// An unknown address may turn out to be the old one. There is no update then, and the last apply's
// values stay, so the CLI accepts only those or unknown ones here.
func (c *config) movedOutputs(o outputsModel, prior *clusterModel) outputsModel {
	if o.AppliedAt = prior.AppliedAt; len(c.supposed) == 0 {
		return o
	}
	if !o.Changes.Equal(prior.Changes) || !o.Effects.Equal(prior.Effects) {
		o.Changes, o.Effects = types.MapUnknown(types.StringType), types.MapUnknown(effectsType)
	}
	if !o.DisruptedHosts.Equal(prior.DisruptedHosts) {
		o.DisruptedHosts = types.ListUnknown(types.StringType)
	}
	if !o.Warnings.Equal(prior.Warnings) {
		o.Warnings = types.ListUnknown(warningType())
	}
	return o
}
