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
	//go:embed previous.sh
	previousScript string
	//go:embed adopt.sh
	adoptScript string
	//go:embed restore.sh
	restoreScript string
)

// Engine is an engine's shell.
type Engine interface {
	survey.Detector
	// Actions defines admin_kubeconfig, derived_files, engine_files, engine_snapshots,
	// load_images, pause_engine, snapshot, stop_engine and whatever its own Actions call. For
	// backups it defines key_files, datastore_paths, halt_engine, can_restore and load_datastore.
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
	parts := append([]string{
		survey.Library, e.Detection(), hostScript, snapshotScript, podNetworkScript, stagingScript, filesScript, previousScript, adoptScript,
		survey.BoltLibrary, restoreScript, e.Actions(),
	}, libraries...)
	return Shell{conn, strings.Join(parts, "\n") + "\nuse_" + e.Name() + "\nset -e\n", make(chan struct{}, sessions)}
}

// transferShell has only what moving a file takes, since it crosses the runner's link with each.
func transferShell(conn remote.Conn, more string) Shell {
	return Shell{conn, strings.Join([]string{hostScript, TaskLibrary, stagingScript, loanScript, more, "set -e\n"}, "\n"), make(chan struct{}, sessions)}
}

// A call is one call of a shell function.
type call struct {
	// runner, if set, is the function of host.sh that runs it.
	runner, function string
	args             []string
	// input, if set, is the text on its stdin.
	input *string
}

func plain(function string, args ...string) call { return call{function: function, args: args} }

// job must not be left half done, and so outlives a lost connection.
func job(function string, args ...string) call {
	return call{runner: "job", function: function, args: args}
}

// fed gives c text on its stdin. The text travels in the script, which runs only if
// it arrives whole: a stream that is cut short looks to the host like one that has ended.
func (c call) fed(input []byte) call {
	c.input = new(string(input))
	return c
}

func (c call) script() string {
	var words []string
	if c.input != nil {
		words = []string{"printf %s", remote.Quote(*c.input), "|"}
	}
	words = append(words, strings.TrimSpace(c.runner+" "+c.function))
	for _, arg := range c.args {
		words = append(words, remote.Quote(arg))
	}
	return strings.Join(words, " ")
}

// Do calls a function. Its arguments travel on stdin with the script, and are
// in no process's argv unless the function puts them there.
func (s Shell) Do(ctx context.Context, function string, args ...string) error {
	return s.run(ctx, plain(function, args...))
}

// Job calls a function as a job.
func (s Shell) Job(ctx context.Context, function string, args ...string) error {
	return s.run(ctx, job(function, args...))
}

// Output calls a function and returns what it prints.
func (s Shell) Output(ctx context.Context, function string, args ...string) ([]byte, error) {
	return s.pipe(ctx, nil, plain(function, args...))
}

// Feed calls a function with text on its stdin, which it gets whole or not at all.
func (s Shell) Feed(ctx context.Context, input []byte, function string, args ...string) error {
	return s.run(ctx, plain(function, args...).fed(input))
}

func (s Shell) run(ctx context.Context, c call) error {
	_, err := s.pipe(ctx, nil, c)
	return err
}

// pipe makes a call with a stream on its stdin, and returns what it prints.
func (s Shell) pipe(ctx context.Context, stdin io.Reader, c call) ([]byte, error) {
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	try := func() ([]byte, error) { return remote.Output(ctx, s.conn, s.prelude+c.script(), stdin) }
	if stdin != nil || c.runner == "job" {
		return try()
	}
	return persist(ctx, try)
}

// stream makes a call, and writes what it prints to out, however much that is.
func (s Shell) stream(ctx context.Context, in io.Reader, out io.Writer, c call) error {
	return s.conn.Run(ctx, remote.Command{Script: s.prelude + c.script(), Stdin: in, Stdout: out})
}
