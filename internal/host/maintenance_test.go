package host_test

import (
	"testing"

	"terraform-provider-cargoship/internal/distro/kubeadm"
)

// On a full disk, only what is written over keeps its place.
func TestACommandsResultNeedsNoNewSpace(t *testing.T) {
	const script = `chores=$PWD/chores; mkdir bin; PATH=$PWD/bin:$PATH
printf '#!/bin/sh\nshift $(($# - 2)); exec "$@"' >bin/systemd-run; chmod +x bin/systemd-run; systemctl() { echo inactive; }
echo "test -s $chores/result; ln $chores/result reserved" | start_command word attempt
command_state word; cat reserved`
	if got := inSandbox(t, kubeadm.Distro{}, script); got != "0 word 0" {
		t.Errorf("got %q", got)
	}
}
