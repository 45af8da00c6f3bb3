package run

import (
	"fmt"
	"testing"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
)

// helm is a chart's state, as the answers that the API gives about it.
type helm struct {
	// values are those that the Job was made with, and condition its end, if any.
	values, condition string
	restarts          int
	release           string
}

func (h *helm) answer(c call) (string, error) {
	switch c.args[3] {
	case "pods":
		return fmt.Sprintf(`{"items":[{"metadata":{"ownerReferences":[{"uid":"job"}]},"status":{"containerStatuses":[{"restartCount":%d}]}}]}`, h.restarts), nil
	case "secrets":
		return fmt.Sprintf(`{"items":[{"metadata":{"name":"v2","labels":{"version":"2","status":%q}}},{"metadata":{"name":"v1","labels":{"version":"1","status":"deployed"}}}]}`, h.release), nil
	}
	return fmt.Sprintf(`{"items":[{"kind":"HelmChart","spec":{"chart":"x","valuesContent":"new"}},{"kind":"Secret","data":{"v":%q}},
		{"kind":"Job","metadata":{"uid":"job"},"status":{"conditions":[{"type":%q,"status":"True"}]},
		"spec":{"template":{"spec":{"containers":[{"env":[{"name":"CHART","value":"x"},{"name":"FAILURE_POLICY","value":"abort"}]}]}}}}]}`, h.values, h.condition), nil
}

func chartCases() []stepCase {
	const current, earlier = "bmV3", "b2xk"
	charts := []cluster.Object{{APIVersion: "helm.cattle.io/v1", Kind: "HelmChart", Namespace: "kube-system", Name: "db"}}
	awaited := step.Charts{Target: target(controller, func(r *record.Record) { r.AwaitsCharts = charts }), Charts: charts}
	hushed := awaited
	hushed.Secret = charts
	given := func(h, retried helm) func(*world) {
		return func(w *world) {
			w.answers["get"], w.answers["logs"] = h.answer, says("+ helm install\nError: no port in "+secret)
			w.answers["delete"] = func(c call) (string, error) {
				if c.args[len(c.args)-1] == "job/helm-install-db" {
					h = retried
				}
				return "", nil
			}
		}
	}
	done, stuck := helm{current, "Complete", 0, "deployed"}, helm{current, "", 1, "failed"}
	const look, retry = "c1:get c1:get c1:get ", "c1:delete c1:delete "
	return []stepCase{{
		name: "ends when the Job has", step: awaited, given: given(done, done), calls: look + "... save(joined)",
		then: func(t *testing.T, _ *world, r *record.Record, _ Result) { equal(t, r.AwaitsCharts, nil) },
	}, {
		name: "does not take an earlier Job for this one", step: awaited, given: given(helm{earlier, "Complete", 0, "deployed"}, done),
		calls: look + "... c1:logs", fails: "the engine has made no Job for it",
	}, {
		name: "drops only the failed revision, and tries again", step: awaited, given: given(stuck, done), calls: look + retry + look + "... save(joined)",
		then: func(t *testing.T, w *world, _ *record.Record, _ Result) {
			equal(t, w.calls[3].args[4:], []string{"secret/v2"})
		},
	}, {
		name: "fails with the log, and stays owed", step: awaited, given: given(stuck, stuck),
		calls: look + retry + look + retry + look + "c1:logs", fails: "its Job keeps failing\n  Error: no port in <redacted>",
		then: func(t *testing.T, _ *world, r *record.Record, _ Result) { equal(t, r, nil) },
	}, {
		name: "withholds the log of a write-only chart", step: hushed, given: given(stuck, stuck),
		calls: look + retry + look + retry + look, fails: "Its log may quote a secret",
	}}
}
