package host

import (
	"context"
	_ "embed"
	"io"
	"strings"

	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/survey"
)

var (
	//go:embed host.sh
	hostScript string
	//go:embed snapshots.sh
	snapshotScript string
	//go:embed pod_network.sh
	podNetworkScript string
	//go:embed files.sh
	filesScript string
	//go:embed adopt.sh
	adoptScript string
)

// Engine is an engine's shell.
type Engine interface {
	survey.Detector
	// Actions defines admin_kubeconfig, engine_files, engine_snapshots, remove_member,
	// load_images, pause_engine, snapshot, stop_engine and whatever its own Actions call.
	Actions() string
}

// sessions bounds the commands running on one host. A hundred joining workers
// all ask the same controller, and sshd allows ten sessions by default.
const sessions = 4

// Shell calls an engine's shell functions on one host.
type Shell struct {
	conn    remote.Conn
	prelude string
	slots   chan struct{}
}

// NewShell returns a shell with the engine's functions, and any others, defined.
func NewShell(conn remote.Conn, e Engine, libraries ...string) Shell {
	parts := append([]string{survey.Library, e.Detection(), hostScript, snapshotScript, podNetworkScript, filesScript, adoptScript, e.Actions()}, libraries...)
	return Shell{conn, strings.Join(parts, "\n") + "\nuse_" + e.Name() + "\nset -e\n", make(chan struct{}, sessions)}
}

// Do calls a function. Its arguments travel on stdin with the script, and are
// in no process's argv unless the function puts them there.
func (s Shell) Do(ctx context.Context, function string, args ...string) error {
	_, err := s.Pipe(ctx, nil, function, args...)
	return err
}

// Job calls a function that must not be left half done, and so outlives a lost connection.
func (s Shell) Job(ctx context.Context, function string, args ...string) error {
	return s.Do(ctx, "job "+function, args...)
}

// Output calls a function and returns what it prints.
func (s Shell) Output(ctx context.Context, function string, args ...string) ([]byte, error) {
	return s.Pipe(ctx, nil, function, args...)
}

// Feed calls a function with text on its stdin. The text travels in the script,
// which runs only if it arrives whole: a stream that is cut short looks to the
// host like one that has ended.
func (s Shell) Feed(ctx context.Context, input []byte, function string, args ...string) error {
	return s.Do(ctx, fed(input, function), args...)
}

func fed(input []byte, function string) string {
	return "printf %s " + remote.Quote(string(input)) + " | " + function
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
