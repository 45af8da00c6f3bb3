package remote

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestWaitingForABootingHostRunsUpNoPenalty(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var paidAt time.Time
		began := time.Now()
		err := awaitLogin(t.Context(), time.Minute, func(context.Context) error {
			if time.Now().Before(paidAt) {
				t.Errorf("came back after %s with a penalty still running", time.Since(began))
			}
			switch up := time.Since(began); {
			case up < time.Second:
				return errRefused
			case up > 20*time.Second:
				return nil
			}
			paidAt = time.Now().Add(5 * time.Second)
			return loginRefused("ops")
		})
		if err != nil {
			t.Error(err)
		}
	})
}
