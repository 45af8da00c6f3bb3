package plan_test

import (
	"testing"

	"terraform-provider-cargoship/internal/plan"
)

func TestAJoinNeverTakesAnotherMachinesPlaceOrData(t *testing.T) {
	play(t, threeRunning, plan.Apply, []scenario{
		{name: "new entry with the name of a dropped, silent node", refusal: "Node name is taken", change: func(w *world) {
			w.node("c2").Ready = false
			w.drop("c2")
			w.add("w9")
			w.host("w9").Hostname = "c2"
		}},
		{name: "controller with its data and no credentials", refusal: "lost its credentials", change: func(w *world) {
			w.machine("c2").Engine.Joined = false
		}},
	})
}
