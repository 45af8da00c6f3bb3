package prepare

import (
	"context"
	_ "embed"

	"terraform-provider-cargoship/internal/host"
)

//go:embed account.sh
var accountScript string

// Account adds the user and group that RKE2's profiles run etcd as.
type Account struct{}

// Name implements Task.
func (Account) Name() string { return "account" }

// Probe implements Task.
func (Account) Probe() string {
	return `report_account() { ! prepared account || { grep -q ^etcd: /etc/passwd && grep -q ^etcd: /etc/group; } || drifted the user etcd; }`
}

// Actions implements Task.
func (Account) Actions() string { return accountScript }

// Plan implements Task. The user stays while the host is a node, since it owns etcd's data.
func (Account) Plan(t Target) Need {
	need := Need{Title: "user etcd", Note: "add the user etcd"}
	if need.Unknown = !t.Needs.EtcdUser; !need.Unknown {
		need.Digest, need.Change = "etcd", Account{}
	}
	return need
}

// Apply implements host.Change.
func (Account) Apply(ctx context.Context, s host.Session) error { return s.Do(ctx, "apply_account") }

// Undo implements Task.
func (Account) Undo(ctx context.Context, s host.Session) error { return s.Do(ctx, "undo_account") }
