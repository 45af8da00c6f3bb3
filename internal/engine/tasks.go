package engine

import (
	"terraform-provider-cargoship/internal/firewall"
	"terraform-provider-cargoship/internal/prepare"
	"terraform-provider-cargoship/internal/prepare/fapolicyd"
	"terraform-provider-cargoship/internal/prepare/selinux"
)

// tasks are in the order of applying, and are undone backwards.
func tasks() []prepare.Task {
	return []prepare.Task{
		prepare.Kernel{},
		prepare.Environment(),
		prepare.Account{},
		selinux.Task{},
		fapolicyd.Task{},
		prepare.HostsFile(),
		firewall.Task{},
	}
}
