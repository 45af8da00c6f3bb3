package run

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/step"
)

func TestHostsThatFailAlikeShareOneError(t *testing.T) {
	r, failed := &runner{Options: Options{Dialled: map[string]string{}}}, map[string]error{}
	var batch step.Batch
	for i := 1; i <= 4; i++ {
		key, address := fmt.Sprint("w", i), fmt.Sprint("127.0.1.", i)
		r.Dialled[key] = fmt.Sprint("192.0.2.", i)
		on := step.Target{Host: key, Node: key, Record: &record.Record{PrivateAddress: address}}
		batch.Steps = append(batch.Steps, step.Label{Target: on})
		failed[key] = fmt.Errorf("E1225 10:09:4%d.28 107%[1]d Node %q at %s is forbidden on %s", i, key, address, r.Dialled[key])
	}
	failed["w2"] = errors.New("no space left on device")
	got := r.failures(t.Context(), batch, failed)
	if len(got) != 2 || fmt.Sprint(got[0].Hosts, got[1].Hosts) != "[w1 w3 w4] [w2]" || !strings.HasSuffix(got[0].Text(), "those of w1.") {
		t.Errorf("got %v", got)
	}

	ctx, stop := context.WithCancelCause(t.Context())
	stop(errors.New("the lock was lost"))
	failed["w1"], failed["w3"], failed["w4"] = fmt.Errorf("uploading: %w", ctx.Err()), context.Cause(ctx), nil
	got = r.failures(ctx, batch, failed)
	if len(got) != 2 || !strings.HasPrefix(got[0].Text(), "Hosts w1, w3: stopped: the lock was lost") || !strings.Contains(got[1].Detail, "no space left") {
		t.Errorf("in a run that was stopped, got %v", got)
	}
}
