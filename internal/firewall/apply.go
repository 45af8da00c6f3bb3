package firewall

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/prepare"
)

var (
	//go:embed change.sh
	changeScript string
	//go:embed block.sh
	blockScript string
)

const (
	// loginTimeout is how long a new login may take, and rollbackDelay how long
	// the host waits to hear that it worked.
	loginTimeout  = 15 * time.Second
	rollbackDelay = 30 * time.Second
)

// Apply implements prepare.Task.
func (task Task) Apply(ctx context.Context, s prepare.Session, t prepare.Target) error {
	out, err := s.Output(ctx, "survey_firewalls")
	if err != nil {
		return err
	}
	t, _ = withRanges(t, parseSurvey(t.Report(task).Text))
	p, found := policyOf(t, t.Peers.Addresses), parseSurvey(string(out))
	var need prepare.Need
	if check(t.Host, p, found, &need); len(need.Refusals) > 0 {
		return need.Refusals
	}
	var files []string
	for _, b := range found.managed() {
		rendered := b.render(p, found)
		for _, name := range slices.Sorted(maps.Keys(rendered)) {
			files = append(files, b.name()+"/"+name, rendered[name])
		}
	}
	declared := []string{declaredFile, declaredOf(t).marshal()}
	if len(files) > 0 {
		return task.change(ctx, s, append(files, declared...))
	}
	if err := task.Undo(ctx, s); err != nil {
		return err
	}
	return s.Do(ctx, "keep_declared", declared...)
}

// Undo implements prepare.Task. It is guarded like any change, since SSH may
// have come to depend on a rule of ours.
func (task Task) Undo(ctx context.Context, s prepare.Session) error {
	touched, err := s.Output(ctx, "touched_firewall")
	if err == nil && len(touched) > 0 {
		err = task.change(ctx, s, nil)
	}
	if err != nil {
		return err
	}
	return s.Do(ctx, "forget_firewall")
}

// change takes pairs of a file's name and its content.
func (task Task) change(ctx context.Context, s prepare.Session, files []string) error {
	args := append([]string{task.program(), firewalldProgram, strconv.Itoa(int(rollbackDelay.Seconds()))}, files...)
	if err := s.Do(ctx, "try_firewall", args...); err != nil {
		return err
	}
	refused := logIn(ctx, s)
	if refused == nil {
		return s.Do(ctx, "change_firewall", "keep")
	}
	// If this connection was cut too, it comes back when the host's timer fires.
	backCtx, cancel := context.WithTimeout(ctx, 2*rollbackDelay)
	defer cancel()
	outcome := "the change was rolled back"
	if s.Do(backCtx, "change_firewall", "roll_back") != nil {
		outcome = fmt.Sprintf("the host rolls the change back by itself %s after making it", rollbackDelay)
	}
	return fmt.Errorf("no new SSH login worked with the new firewall rules (%w), so %s. "+
		"Admit SSH in the host's own rules, in ports or in trusted_sources, and apply again", refused, outcome)
}

// logIn tries more than once: a bastion turns some logins away when many hosts change together.
func logIn(ctx context.Context, s prepare.Session) error {
	ctx, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	for {
		err := s.Reconnect(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(loginTimeout / 10):
		}
	}
}

// program is the script that makes a change. It is left on the host, for the timer to run.
func (task Task) program() string {
	script := facts.Library + prepare.Library + task.Probe() + blockScript + gateActions
	for _, b := range backends() {
		script += b.actions()
	}
	return script + changeScript
}
