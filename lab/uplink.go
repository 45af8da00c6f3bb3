package lab

import (
	"context"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// machineLink names this machine's end of its link to a lab's subnet.
func machineLink(subnet netip.Prefix) string {
	return fmt.Sprintf("cslab%x", subnet.Addr().AsSlice()[:3])
}

// Uplinked is the number of bytes that this machine has sent to the lab's hosts.
func (l *Lab) Uplinked() (int64, error) {
	out, err := os.ReadFile(filepath.Join("/sys/class/net", machineLink(l.Subnet), "statistics/tx_bytes"))
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(strings.TrimSpace(string(out)), 10, 64)
}

// LimitUplink slows all that this machine sends to the lab's hosts. What they send each other keeps its speed.
func (l *Lab) LimitUplink(ctx context.Context, megabits int) error {
	return run(ctx, "tc", "qdisc", "replace", "dev", machineLink(l.Subnet), "root", "tbf", "rate", fmt.Sprint(megabits, "mbit"), "burst", "256kb", "latency", "50ms")
}
