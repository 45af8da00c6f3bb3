package host

import (
	"context"
	"errors"
	"regexp"
	"time"

	"terraform-provider-cargoship/internal/remote"
)

// passing are kubectl's words for a failure of the API that is over in a moment, such as an election.
// A server that is down is none: whoever can wait for that does, and a repair must not.
var passing = regexp.MustCompile(`(?m)^(?:Error from server \((?:InternalError|ServiceUnavailable|Timeout|ServerTimeout|TooManyRequests)\)` +
	`|(?:Error from server|error): .*etcdserver: (?:leader changed|no leader|request timed out|too many requests)` +
	`|(?:Unable to connect to the server|error): .*(?:TLS handshake timeout|client connection lost|Client\.Timeout exceeded|GOAWAY))`)

// retryPauses come between the tries of a call.
var retryPauses = []time.Duration{time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second}

// persist repeats a call while the API fails in passing. Every call that is no job is safe to repeat.
func persist(ctx context.Context, try func() ([]byte, error)) ([]byte, error) {
	for pauses := retryPauses; ; pauses = pauses[1:] {
		out, err := try()
		if exit, ok := errors.AsType[*remote.ExitError](err); !ok || len(pauses) == 0 || !passing.MatchString(exit.Stderr) {
			return out, err
		}
		select {
		case <-time.After(pauses[0]):
		case <-ctx.Done():
			return out, err
		}
	}
}
