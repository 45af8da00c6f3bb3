package receipt

import (
	"context"
	"errors"
	"io/fs"
	"syscall"

	"terraform-provider-cargoship/internal/remote"
)

// Cause names the kind of error behind a problem.
type Cause string

// causes are those that an error's type tells. The first that fits is taken.
var causes = []struct {
	code Cause
	err  error
}{
	{"host_key", remote.ErrHostKey}, {"authentication", remote.ErrAuth}, {"sudo", remote.ErrSudo}, {"unreachable", remote.ErrUnreachable},
	{"cancelled", context.Canceled}, {"timeout", context.DeadlineExceeded},
	{"permission", fs.ErrPermission}, {"not_found", fs.ErrNotExist}, {"no_space", syscall.ENOSPC},
}

func causeOf(err error) (cause Cause, exitStatus int) {
	if exit, ok := errors.AsType[*remote.ExitError](err); ok {
		exitStatus = exit.Status
	}
	for _, c := range causes {
		if errors.Is(err, c.err) {
			return c.code, exitStatus
		}
	}
	return "", exitStatus
}
