package cluster

import (
	"strconv"
	"strings"
	"time"

	"terraform-provider-cargoship/internal/redact"
)

// Limit bounds how many hosts are disrupted at once. The zero value does not.
type Limit struct {
	Number  int
	Percent bool
}

// ParseLimit reads a count such as "3", or a share such as "25%".
func ParseLimit(s string) (Limit, error) {
	digits, percent := strings.CutSuffix(s, "%")
	n, err := strconv.Atoi(digits)
	if err != nil || n < 0 || (percent && (n < 1 || n > 100)) {
		return Limit{}, redact.Refuse(s, `is not a count such as "3", "0" for no limit, or a share from "1%" to "100%"`)
	}
	return Limit{n, percent}, nil
}

// Of is the limit among so many hosts, rounded up; 0 means none.
func (l Limit) Of(hosts int) int {
	if l.Percent {
		return max(1, (hosts*l.Number+99)/100)
	}
	return l.Number
}

// Drain says when and how a node's pods are evicted.
type Drain struct {
	Enabled bool
	// OnRestart drains for a change of configuration too, which pods survive.
	OnRestart bool
	Timeout   time.Duration
	// GracePeriod is zero to give each pod its own.
	GracePeriod        time.Duration
	DeleteEmptyDirData bool
	Force              bool
}
