// Package wait bounds and repeats calls.
package wait

import (
	"context"
	"errors"
	"fmt"
	"time"
)

type final struct{ error }

// Final marks an error that waiting will not cure.
func Final(err error) error { return final{err} }

func (f final) Unwrap() error { return f.error }

// Until calls try until it succeeds, quickly at first. When time runs out, the
// error is the last reason that try gave.
func Until(ctx context.Context, timeout time.Duration, try func(context.Context) error) error {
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
			return fmt.Errorf("timed out after %s: %w", timeout, last)
		}
	}
}

// Within bounds one call by a timeout that the configuration sets.
func Within(ctx context.Context, timeout time.Duration, call func(context.Context) error) error {
	return bound(ctx, timeout, call, "; raise timeout if the host is just slow")
}

// AtMost bounds one call by a limit that no setting changes.
func AtMost(ctx context.Context, limit time.Duration, call func(context.Context) error) error {
	return bound(ctx, limit, call, "")
}

func bound(ctx context.Context, limit time.Duration, call func(context.Context) error, advice string) error {
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := call(bounded)
	if err != nil && ctx.Err() == nil && bounded.Err() != nil {
		return fmt.Errorf("timed out after %s%s", limit, advice)
	}
	return err
}

// Outlasting is a context that ends only a grace after ctx does, for a call that must not be cut half way.
func Outlasting(ctx context.Context, grace time.Duration) (_ context.Context, release func()) {
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return lasting, func() { stop(); cancel() }
}
