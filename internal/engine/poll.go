package engine

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// final marks an error that waiting will not cure.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// poll calls try until it succeeds, quickly at first. When time runs out, the
// error is the last reason that try gave.
func poll(ctx context.Context, timeout time.Duration, try func(context.Context) error) error {
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var last error
	for pause := 200 * time.Millisecond; ; pause = min(pause*5/4, 2*time.Second) {
		err := try(bounded)
		if err == nil || errors.As(err, new(final)) {
			return err
		}
		if last == nil || bounded.Err() == nil {
			last = err
		}
		select {
		case <-time.After(pause):
		case <-bounded.Done():
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return fmt.Errorf("after %s: %w", timeout, last)
		}
	}
}

// within bounds one call.
func within(ctx context.Context, timeout time.Duration, call func(context.Context) error) error {
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := call(bounded)
	if err != nil && ctx.Err() == nil && bounded.Err() != nil {
		return fmt.Errorf("not finished after %s; raise timeout if the host is just slow", timeout)
	}
	return err
}
