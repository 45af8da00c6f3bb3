package distro

import (
	"context"
	_ "embed"
	"io"
	"strings"

	"terraform-provider-cargoship/internal/facts"
	"terraform-provider-cargoship/internal/remote"
)

//go:embed host.sh
var hostLibrary string

//go:embed snapshots.sh
var snapshotLibrary string

//go:embed pod_network.sh
var podNetworkLibrary string

// sessions bounds the commands running on one host. A hundred joining workers
// all ask the same controller, and sshd allows ten sessions by default.
const sessions = 4

// Shell calls an engine's shell functions on one host.
type Shell struct {
	conn    remote.Conn
	prelude string
	slots   chan struct{}
}

// NewShell returns a shell with d's functions, and any others, defined.
func NewShell(conn remote.Conn, d Distro, libraries ...string) Shell {
	parts := append([]string{facts.Library, d.Detection(), hostLibrary, snapshotLibrary, podNetworkLibrary, d.Actions()}, libraries...)
	return Shell{conn, strings.Join(parts, "\n") + "\nuse_" + d.Name() + "\nset -e\n", make(chan struct{}, sessions)}
}

// Do calls a function. Its arguments travel on stdin with the script, and are
// in no process's argv unless the function puts them there.
func (s Shell) Do(ctx context.Context, function string, args ...string) error {
	_, err := s.Pipe(ctx, nil, function, args...)
	return err
}

// Output calls a function and returns what it prints.
func (s Shell) Output(ctx context.Context, function string, args ...string) ([]byte, error) {
	return s.Pipe(ctx, nil, function, args...)
}

// Feed calls a function with text on its stdin. The text travels in the script,
// which runs only if it arrives whole: a stream that is cut short looks to the
// host like one that has ended.
func (s Shell) Feed(ctx context.Context, input []byte, function string, args ...string) error {
	return s.Do(ctx, "printf %s "+remote.Quote(string(input))+" | "+function, args...)
}

// Pipe calls a function with a stream on its stdin, and returns what it prints.
func (s Shell) Pipe(ctx context.Context, stdin io.Reader, function string, args ...string) ([]byte, error) {
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	return remote.Output(ctx, s.conn, s.script(function, args), stdin)
}

// Stream calls a function, and writes what it prints to out, however much that is.
func (s Shell) Stream(ctx context.Context, out io.Writer, function string, args ...string) error {
	return s.conn.Run(ctx, remote.Command{Script: s.script(function, args), Stdout: out})
}

func (s Shell) script(function string, args []string) string {
	var script strings.Builder
	script.WriteString(s.prelude + function)
	for _, arg := range args {
		script.WriteString(" " + remote.Quote(arg))
	}
	return script.String()
}
