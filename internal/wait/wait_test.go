package wait

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestPollEndsWithTheMostUsefulReason(t *testing.T) {
	notYet := errors.New("not yet")
	for want, third := range map[string]func(context.Context, context.CancelCauseFunc) error{
		"<nil>":                         func(context.Context, context.CancelCauseFunc) error { return nil },
		"hopeless":                      func(context.Context, context.CancelCauseFunc) error { return Final(errors.New("hopeless")) },
		"timed out after 1m0s: not yet": func(ctx context.Context, _ context.CancelCauseFunc) error { <-ctx.Done(); return ctx.Err() },
		"lock lost": func(_ context.Context, stop context.CancelCauseFunc) error {
			stop(errors.New("lock lost"))
			return notYet
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, stop := context.WithCancelCause(t.Context())
			defer stop(nil)
			tries := 0
			err := Until(ctx, time.Minute, func(ctx context.Context) error {
				if tries++; tries < 3 {
					return notYet
				}
				return third(ctx, stop)
			})
			if fmt.Sprint(err) != want || tries != 3 {
				t.Errorf("%v after %d tries, want %s", err, tries, want)
			}
		})
	}
}

func TestACallOutlastsItsRunByTheGrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		began := time.Now()
		lasting, release := Outlasting(ctx, time.Second)
		defer release()
		if <-lasting.Done(); time.Since(began) != time.Minute+time.Second {
			t.Errorf("it ended after %s", time.Since(began))
		}
	})
}

func TestOnlyASettingIsOneToRaise(t *testing.T) {
	hang := func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
	if err := Within(t.Context(), time.Millisecond, hang); err == nil || !strings.Contains(err.Error(), "raise timeout") {
		t.Errorf("got %v", err)
	}
	if err := AtMost(t.Context(), time.Millisecond, hang); err == nil || err.Error() != "timed out after 1ms" {
		t.Errorf("got %v", err)
	}
}
