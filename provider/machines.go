package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"terraform-provider-cargoship/internal/problem"
)

// The framework walks every value of a resource a dozen times in a refresh and a
// plan, looking for defaults, blocks and write-only attributes. hosts and nodes
// have none, and are nearly all of a large cluster. So the server takes them out of
// those two calls, and the resource gets them through the context.
var perMachine = []string{"hosts", "nodes"}

// encoded is attributes of a cluster, each as the CLI sent it. It is nil for a cluster that is null.
type encoded map[string]msgpack.RawMessage

// machines is what one call has set aside.
type machines struct {
	config, state, result encoded
	// decoded is by encoding, since hosts is mostly the same in all three.
	decoded map[string]tftypes.Value
	err     error
}

type machinesKey struct{}

// setAside takes the machines out of a request's values. A plan's result starts as what was proposed.
func setAside(ctx context.Context, config, state, proposed *tfprotov6.DynamicValue) (context.Context, *machines) {
	m := &machines{decoded: map[string]tftypes.Value{}}
	m.config, m.state, m.result = m.swap(config, nil), m.swap(state, nil), m.swap(proposed, nil)
	return context.WithValue(ctx, machinesKey{}, m), m
}

func machinesOf(ctx context.Context) *machines { return ctx.Value(machinesKey{}).(*machines) }

// swap gives a value other machines, or with nil empty ones, and returns those that it had.
func (m *machines) swap(value *tfprotov6.DynamicValue, other encoded) (had encoded) {
	var all encoded
	if value == nil || m.err != nil {
		return nil
	}
	if m.err = msgpack.Unmarshal(value.MsgPack, &all); all == nil || m.err != nil {
		return nil
	}
	had = encoded{}
	for _, name := range perMachine {
		if had[name], all[name] = all[name], other[name]; other == nil {
			all[name] = msgpack.RawMessage{msgpcode.FixedMapLow}
		}
	}
	// The library reads null as no bytes, and would write just that.
	for _, attributes := range []encoded{all, had} {
		for name, text := range attributes {
			if len(text) == 0 {
				attributes[name] = msgpack.RawMessage{msgpcode.Nil}
			}
		}
	}
	value.MsgPack, m.err = msgpack.Marshal(all)
	return had
}

// into is a cluster with its machines back.
func (m *machines) into(cluster tftypes.Value, from encoded, diags *diag.Diagnostics) tftypes.Value {
	if from == nil {
		return cluster
	}
	values := map[string]tftypes.Value{}
	for name, text := range from {
		value, seen := m.decoded[name+string(text)]
		if !seen {
			var err error
			value, err = tfprotov6.DynamicValue{MsgPack: text}.Unmarshal(cluster.Type().(tftypes.Object).AttributeTypes[name])
			if fail(diags, err, problem.Internal, "") {
				return cluster
			}
		}
		values[name], m.decoded[name+string(text)] = value, value
	}
	return withAttributes(cluster, values, diags)
}

// setNodes gives the call's result its nodes.
func (m *machines) setNodes(ctx context.Context, nodes types.Map, diags *diag.Diagnostics) {
	value, err := nodes.ToTerraformValue(ctx)
	if fail(diags, err, problem.Internal, "") {
		return
	}
	text, err := tfprotov6.NewDynamicValue(value.Type(), value)
	if !fail(diags, err, problem.Internal, "") {
		m.result["nodes"] = text.MsgPack
	}
}
