package prepare

import (
	"context"
	_ "embed"

	"terraform-provider-cargoship/internal/host"
)

//go:embed account.sh
var accountScript string

const accountProbe = `report_account() { ! prepared account || { grep -q ^etcd: /etc/passwd && grep -q ^etcd: /etc/group; } || drifted the user etcd; }`

// Account adds the user and group that RKE2's profiles run etcd as.
func Account() Task { return NewTask("account", accountProbe, accountScript, planAccount) }

// planAccount lets the user stay while the host is a node, since it owns etcd's data.
func planAccount(t Target) Need {
	need := Need{Title: "user etcd", Note: "add the user etcd"}
	if need.Unknown = !t.Needs.EtcdUser; !need.Unknown {
		need.Digest, need.Change = "etcd", accountChange{}
	}
	return need
}

type accountChange struct{}

func (accountChange) Apply(ctx context.Context, s host.Session) error {
	return s.Do(ctx, "apply_account")
}
