package engine

import "terraform-provider-cargoship/internal/prepare"

// tasks are in the order of applying, and are undone backwards.
func tasks() []prepare.Task {
	return []prepare.Task{
		prepare.Kernel{},
		prepare.Environment(),
		prepare.Account{},
		prepare.HostsFile(),
	}
}
