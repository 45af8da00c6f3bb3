package firewall

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"terraform-provider-cargoship/internal/cluster"
	"terraform-provider-cargoship/internal/host"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/survey"
)

const (
	// loginTimeout is how long a new login may take, and rollbackDelay how long
	// the host waits to hear that it worked.
	loginTimeout  = 15 * time.Second
	rollbackDelay = 30 * time.Second
)

// change is all that a host's firewall is given.
type change struct {
	Host string
	Declared
	EnginePorts []cluster.Port
	Peers       []netip.Addr
}

func changeOf(t prepare.Target) change {
	declared := Declared{Ports: t.Host.Ports, Rules: t.Host.Rules, Trusted: t.Spec.TrustedSources, Ranges: t.Needs.Ranges}
	return change{Host: t.Host.Key, Declared: declared, EnginePorts: t.Needs.Ports, Peers: t.Peers.Addresses}
}

// A file is one of those that a host keeps its rules in.
type file struct{ name, content string }

func (c change) Apply(ctx context.Context, s host.Session) error {
	out, err := s.Output(ctx, "survey_firewalls")
	if err != nil {
		return err
	}
	p, now := c.policy(c.Peers), parseSurvey(string(out))
	if err := c.check(p, now).Err(); err != nil {
		return err
	}
	var files []file
	for _, b := range now.managed() {
		rendered := b.render(p, now)
		for _, name := range slices.Sorted(maps.Keys(rendered)) {
			files = append(files, file{b.name() + "/" + name, rendered[name]})
		}
	}
	declared := file{declaredFile, c.marshal()}
	if len(files) > 0 {
		return try(ctx, s, append(files, declared))
	}
	if err := undo(ctx, s); err != nil {
		return err
	}
	return s.Do(ctx, "keep_declared", declared.name, declared.content)
}

// undo is guarded like any change, since SSH may
// have come to depend on a rule of ours.
func undo(ctx context.Context, s host.Session) error {
	touched, err := s.Output(ctx, "touched_firewall")
	if err == nil && len(touched) > 0 {
		err = try(ctx, s, nil)
	}
	if err != nil {
		return err
	}
	return s.Do(ctx, "forget_firewall")
}

// try puts files to use, and keeps them if a new login works.
func try(ctx context.Context, s host.Session, files []file) error {
	args := []string{program(), script("firewalld.py"), strconv.Itoa(int(rollbackDelay.Seconds()))}
	for _, f := range files {
		args = append(args, f.name, f.content)
	}
	if err := s.Do(ctx, "try_firewall", args...); err != nil {
		return err
	}
	refused := logIn(ctx, s)
	if refused == nil {
		return keep.end(ctx, s)
	}
	// If this connection was cut too, it comes back when the host's timer fires.
	backCtx, cancel := context.WithTimeout(ctx, 2*rollbackDelay)
	defer cancel()
	outcome := "the change was rolled back"
	if rollBack.end(backCtx, s) != nil {
		outcome = fmt.Sprintf("the host rolls the change back by itself %s after making it", rollbackDelay)
	}
	return fmt.Errorf("no new SSH login worked with the new firewall rules (%w), so %s. "+
		"Admit SSH in the host's own rules, in ports or in trusted_sources, and apply again", refused, outcome)
}

// An ending is the function of change.sh that ends a trial.
type ending string

const keep, rollBack ending = "keep", "roll_back"

func (e ending) end(ctx context.Context, s host.Session) error {
	return s.Do(ctx, "change_firewall", string(e))
}

// logIn tries more than once: a bastion turns some logins away when many hosts change together.
func logIn(ctx context.Context, s host.Session) error {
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
func program() string {
	text := survey.Library + host.TaskLibrary + probe() + script("block.sh") + script("gate.sh")
	for _, b := range backends() {
		text += script(b.name() + ".sh")
	}
	return text + script("change.sh")
}
