//go:build linux

package main

import (
	"context"
	"log"
	"net"
	"os"
	"time"
)

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// until retries with no time limit, as the real engines do.
func until(ctx context.Context, what string, try func() error) error {
	var logged time.Time
	for delay := 100 * time.Millisecond; ; delay = min(delay+20*time.Millisecond, time.Second) {
		err := try()
		if err == nil {
			return nil
		}
		if time.Since(logged) > 5*time.Second {
			log.Printf("Waiting %s: %v", what, err)
			logged = time.Now()
		}
		if !pause(ctx, delay) {
			return context.Cause(ctx)
		}
	}
}

// every repeats a job until ctx ends, logging each new failure.
func every(ctx context.Context, period time.Duration, what string, job func(context.Context) error) {
	for last := ""; ; {
		if err := job(ctx); err != nil && ctx.Err() == nil && err.Error() != last {
			last = err.Error()
			log.Printf("Failed %s: %v", what, err)
		}
		if !pause(ctx, period) {
			return
		}
	}
}

func notifyReady() error {
	socket := os.Getenv("NOTIFY_SOCKET")
	if socket == "" {
		return nil
	}
	conn, err := net.Dial("unixgram", socket)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.Write([]byte("READY=1"))
	return err
}
