//go:build unix

package remote

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// behind makes ssh_config reach the host named localhost, on any port, through jump.
func (o *operator) behind(jump, s *server) Target {
	o.config(fmt.Sprintf("Host localhost\nHostName 127.0.0.1\nProxyJump 127.0.0.1:%d", jump.port))
	o.file("known_hosts", jump.name()+" "+keyText(jump.hostKeys[0].PublicKey()))
	return Target{Endpoint: Endpoint{Address: "localhost", Port: s.port}, Transport: OpenSSH}
}

func TestAFleetDoesNotCrowdTheJumpHostOfSSHConfig(t *testing.T) {
	o := newOperator(t, OpenSSH)
	jump := o.serve(&server{delay: 500 * time.Millisecond})
	target, d := o.behind(jump, o.serve(&server{})), o.dialer(Options{ConnectTimeout: time.Minute})
	d.turns.longest = time.Minute
	var wg sync.WaitGroup
	for range 20 {
		wg.Go(func() {
			if _, err := d.Dial(t.Context(), target); err != nil {
				t.Error(err)
			}
		})
	}
	if wg.Wait(); jump.crowded.Load() {
		t.Error("more than ten connections were logging in to the jump host at once")
	}
}

func TestOnlyAProxyThatIsSSHIsPaced(t *testing.T) {
	o := newOperator(t, OpenSSH)
	for setting, want := range map[string]bool{
		"": false, "ProxyJump none": false, "ProxyJump a,b": true, "ProxyCommand nc %h %p": false,
		"ProxyCommand ssh -W %h:%p gate": true, "ProxyCommand exec /usr/bin/ssh gate nc %h %p": true,
	} {
		o.config(setting)
		if got := must(resolveConfig(t.Context(), destinationArgs(Endpoint{Address: "localhost"}, ""))).jumps; got != want {
			t.Errorf("%q: got %t", setting, got)
		}
	}
}

func TestSilentHostsGiveUpTheirTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns, began := newTurns(), time.Now()
		for range jumpLogins + 1 {
			defer must(turns.take(t.Context()))()
		}
		if waited := time.Since(began); waited != longestTurn {
			t.Errorf("waited %s for a turn", waited)
		}
	})
}

func TestAConnectionThatIsDroppedUnansweredIsTriedAgain(t *testing.T) {
	overSSH(t, func(o *operator) {
		target := o.target(o.serve(&server{dropFirst: 1}))
		target.Bastion = o.serve(&server{dropFirst: 1}).endpoint()
		o.connect(Options{}, target)
		if o.transport == OpenSSH {
			o.connect(Options{}, o.behind(o.serve(&server{dropFirst: 2}), o.serve(&server{})))
		}
	})
}

func TestOnlyWhatWasTurnedAwayIsTriedAgainAndNotForEver(t *testing.T) {
	for failure, want := range map[error]int{
		errRefused: 5, errDropped: 5, errHungUp: 1, errNoName: 1, loginRefused("ops"): 1, &bastionError{"gate", errDropped}: 1,
	} {
		synctest.Test(t, func(t *testing.T) {
			tries := 0
			_, err := redial(t.Context(), func(context.Context) (link, error) { tries++; return nil, failure })
			if wantError(t, err, failure, ""); tries != want {
				t.Errorf("%v: %d tries, want %d", failure, tries, want)
			}
		})
	}
}
