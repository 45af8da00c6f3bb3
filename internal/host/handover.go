package host

import (
	"cmp"
	"context"
	"io"
	"sync"
	"time"

	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/survey"
)

// handoverScript leaves its file if stdin ends without a line, as it does when the provider is killed.
const handoverScript = `mkdir -p ` + record.Dir + ` && : >` + survey.UnclaimedPath + ` && echo && read -r _ && rm -f ` + survey.UnclaimedPath

// AwaitHandover marks a controller as part of a cluster that no state may hold yet. confirm takes the mark away
// with a single packet, since the CLI gives a provider only a moment to end.
func AwaitHandover(ctx context.Context, conn remote.Conn) (confirm func(), _ error) {
	word, say := io.Pipe()
	marked, ended := make(chan struct{}), make(chan error, 1)
	heard := sync.OnceFunc(func() { close(marked) })
	go func() {
		listen := writerFunc(func(p []byte) (int, error) { heard(); return len(p), nil })
		ended <- conn.Run(context.WithoutCancel(ctx), remote.Command{Script: handoverScript, Stdin: word, Stdout: listen})
		_ = word.Close() // it never fails
	}()
	select {
	case <-marked:
	case err := <-ended:
		return nil, cmp.Or(err, io.ErrUnexpectedEOF)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	return func() {
		go func() {
			_, _ = io.WriteString(say, "\n") // the command has ended if this fails
			_ = say.Close()
		}()
		select {
		case <-ended:
		case <-time.After(time.Second):
		}
	}, nil
}
