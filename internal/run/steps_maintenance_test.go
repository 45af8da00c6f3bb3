package run

import (
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/step"
)

// machine has a command that ends with a status once it is started, and a boot that ends when it is told to.
func machine(earlier, status string) func(*world) {
	return func(w *world) {
		w.answers["command_state"], w.answers["boot_id"], w.answers["command_log"] = says(earlier), says("one"), says("no mirror")
		w.answers["start_command"] = func(call) (string, error) { w.answers["command_state"] = says(status); return "", nil }
		w.answers["reboot_soon"] = func(call) (string, error) { w.answers["boot_id"] = says("two"); return "", nil }
	}
}

func maintenanceCases() []stepCase {
	const (
		runs    = "save(joined) command_state start_command command_state "
		reboots = "save(joined) reboot_soon boot_id "
		returns = "started_at c1:get c1:list_nodes save(joined) c1:list_nodes"
	)
	maintain := func(reboot cluster.Reboot, was record.Maintenance) step.Maintain {
		return step.Maintain{
			Target: target(func(r *record.Record) { r.Maintenance = was }), Comeback: step.Comeback{Version: version(running)},
			Maintenance: cluster.Maintenance{ID: "new", Command: "patch", Reboot: reboot},
		}
	}
	fresh, earlier := record.Maintenance{}, record.Maintenance{ID: "old", Boot: "zero"}
	drained := maintain(cluster.RebootAlways, fresh)
	drained.Drain = &cluster.Drain{Timeout: 1e9}
	return []stepCase{{
		name: "runs, reboots and is done", step: maintain(cluster.RebootAlways, earlier), given: machine("", "0"), calls: runs + "boot_id " + reboots + returns,
		then: func(t *testing.T, w *world, r *record.Record, _ Result) {
			equal(t, w.last("start_command").input, "patch")
			equal(t, r.Maintenance, record.Maintenance{ID: "new", Done: true})
		},
	}, {
		name: "does not reboot unless required", step: maintain(cluster.RebootIfRequired, fresh), given: machine("", "0"), calls: runs + "boot_id wants_reboot " + returns,
	}, {
		name: "repeats neither a command nor a reboot", step: maintain(cluster.RebootAlways, record.Maintenance{ID: "new", Boot: "zero"}), given: machine("0", "1"),
		calls: "save(joined) command_state boot_id " + returns,
	}, {
		name: "repeats a command that failed", step: maintain(cluster.RebootNever, fresh), given: machine("3", "0"), calls: runs + "boot_id " + returns,
	}, {
		name: "says that a command never arrived", step: maintain(cluster.RebootNever, fresh),
		given: func(w *world) {
			machine("3", "0")(w)
			w.answers["start_command"] = func(call) (string, error) { return "", remote.ErrUnreachable }
		},
		calls: runs + "command_began", fails: "starting the command: host unreachable",
	}, {
		name: "stays cordoned after a failure", step: drained, given: machine("", "3"), fails: "failed with status 3\n  no mirror",
		calls: "c1:list_nodes c1:cordon c1:await_manager c1:get c1:drain " + runs + "command_log",
		then: func(t *testing.T, w *world, r *record.Record, _ Result) {
			equal(t, w.cordoned && !r.Maintenance.Done, true)
		},
	}}
}
