package lab

import (
	"context"
	"regexp"
	"strconv"
	"strings"
)

// Logins is what a host's sshd has logged.
type Logins struct {
	Connections, Commands int
	// Sent and Received are bytes, as the host sees them, over the connections that have ended.
	Sent, Received int
}

var transferred = regexp.MustCompile(`(?m)^Transferred: sent (\d+), received (\d+) bytes`)

// CountLogins makes a host's sshd log in detail, and starts the count of Logins afresh.
func (l *Lab) CountLogins(ctx context.Context, host string) error {
	_, err := l.Exec(ctx, host, nil, "sh", "-ec", `echo 'LogLevel VERBOSE' >/etc/ssh/sshd_config.d/verbose.conf
		systemctl reset-failed ssh; systemctl restart ssh
		journalctl --sync; journalctl -q -n 1 --cursor-file /run/logins.cursor`)
	return err
}

// Logins reads a host's sshd log since CountLogins, or since the last call.
func (l *Lab) Logins(ctx context.Context, host string) (Logins, error) {
	// Given a filter as well as a cursor, journalctl drops the first match.
	log, err := l.Exec(ctx, host, nil, "sh", "-ec", `journalctl --sync; journalctl -q --cursor-file /run/logins.cursor | sed -n 's/.* sshd\[[0-9]*\]: //p'`)
	logins := Logins{Connections: strings.Count(log, "Connection from "), Commands: strings.Count(log, "Starting session: ")}
	for _, match := range transferred.FindAllStringSubmatch(log, -1) {
		sent, _ := strconv.Atoi(match[1]) // both are digits
		received, _ := strconv.Atoi(match[2])
		logins.Sent, logins.Received = logins.Sent+sent, logins.Received+received
	}
	return logins, err
}

// Received is the number of bytes that have reached a host's interface since it booted.
func (l *Lab) Received(ctx context.Context, host string) (int64, error) {
	out, err := l.Exec(ctx, host, nil, "cat", "/sys/class/net/eth0/statistics/rx_bytes")
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(strings.TrimSpace(out), 10, 64)
}
