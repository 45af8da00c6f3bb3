package host

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/digest"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/wait"
)

//go:embed maintenance.sh
var maintenanceScript string

// lookTimeout bounds one look at a host whose connection may have died unnoticed.
const lookTimeout = 40 * time.Second

func (m *Machine) maintenance(ctx context.Context, c call) (answer string, _ error) {
	err := wait.AtMost(ctx, lookTimeout, func(ctx context.Context) error {
		out, err := NewShell(m.conn, m.Cluster.Engine, maintenanceScript).pipe(ctx, nil, c)
		answer = strings.TrimSpace(string(out))
		return err
	})
	return answer, err
}

// RunCommand runs the command of a maintenance, unless it has succeeded under that ID. It waits for one that an earlier run began.
func (m *Machine) RunCommand(ctx context.Context, id, command string) error {
	var status string
	word := digest.Sum(id)
	ended := func(ctx context.Context) (err error) {
		if status, err = m.maintenance(ctx, plain("command_state", word)); err == nil && status == "running" {
			return errors.New("the command is still running, and the next apply waits for it")
		}
		return err
	}
	if err := m.Cluster.Await(ctx, ended); err != nil || status == "0" {
		return err
	}
	// The command may itself be what has cut the connection.
	attempt := rand.Text()
	_, cut := m.maintenance(ctx, plain("start_command", word, attempt).fed([]byte(command)))
	if errors.As(cut, new(*remote.ExitError)) {
		return fmt.Errorf("starting the command: %w", cut)
	}
	err := m.Cluster.Await(ctx, ended)
	if cut != nil && err == nil {
		if began, _ := m.maintenance(ctx, plain("command_began", attempt)); began == "" {
			return fmt.Errorf("starting the command: %w", cut)
		}
	}
	switch {
	case ctx.Err() != nil, err == nil && status == "0":
		return err
	case err == nil && status == "":
		err = errors.New("the command did not reach its end, as when it reboots the host by itself; leave that to maintenance.reboot")
	case err == nil:
		err = fmt.Errorf("the command failed with status %s", status)
	}
	tail, _ := m.maintenance(ctx, plain("command_log")) // what it was for has failed already
	return fmt.Errorf("%w\n%s", err, tail)
}

// WantsReboot reports whether the host's system says that it needs one.
func (m *Machine) WantsReboot(ctx context.Context) (bool, error) {
	answer, err := m.maintenance(ctx, plain("wants_reboot"))
	return answer != "", err
}

// Boot identifies the host's present boot.
func (m *Machine) Boot(ctx context.Context) (string, error) {
	return m.maintenance(ctx, plain("boot_id"))
}

// Reboot ends a boot, and waits until the host lets us in under another.
func (m *Machine) Reboot(ctx context.Context, boot string) error {
	return m.Away(ctx, func(ctx context.Context) error {
		if _, err := m.maintenance(ctx, plain("reboot_soon")); errors.As(err, new(*remote.ExitError)) {
			return fmt.Errorf("rebooting: %w", err)
		}
		err := m.Cluster.Await(ctx, func(ctx context.Context) error {
			now, err := m.Boot(ctx)
			if err == nil && now == boot {
				return errors.New("it has yet to go down")
			}
			return err
		})
		if err != nil {
			return fmt.Errorf("it has not come back from its reboot: %w", err)
		}
		return nil
	})
}
