package host

import (
	"cmp"
	"context"
	"io"
	"sync"

	"terraform-provider-cargoship/internal/record"
	"terraform-provider-cargoship/internal/remote"
	"terraform-provider-cargoship/internal/survey"
)

// handoverScript leaves its file if stdin ends without a line, as it does when the provider is killed.
const handoverScript = `mkdir -p ` + record.Dir + ` && : >` + survey.UnclaimedPath + ` && echo && read -r _ && rm -f ` + survey.UnclaimedPath

// Handover is the mark on a controller whose cluster no state may hold yet.
type Handover struct {
	conn  remote.Conn
	say   *io.PipeWriter
	ended chan error
}

// AwaitHandover makes the mark. Its command stays, so that Confirm takes a single packet: the CLI gives a provider only a moment to end.
func AwaitHandover(ctx context.Context, conn remote.Conn) (*Handover, error) {
	word, say := io.Pipe()
	h, marked := &Handover{conn, say, make(chan error, 1)}, make(chan struct{})
	heard := sync.OnceFunc(func() { close(marked) })
	go func() {
		listen := writerFunc(func(p []byte) (int, error) { heard(); return len(p), nil })
		h.ended <- conn.Run(context.WithoutCancel(ctx), remote.Command{Script: handoverScript, Stdin: word, Stdout: listen})
		_ = word.Close() // it never fails
	}()
	select {
	case <-marked:
		return h, nil
	case err := <-h.ended:
		return nil, cmp.Or(err, io.ErrUnexpectedEOF)
	case <-ctx.Done():
		h.Abandon()
		return nil, context.Cause(ctx)
	}
}

// Abandon leaves the mark.
func (h *Handover) Abandon() { _ = h.say.Close() }

// Confirm takes the mark away. If it cannot, the next run with state does.
func (h *Handover) Confirm(ctx context.Context) {
	go func() {
		_, _ = io.WriteString(h.say, "\n") // the command has ended if this fails
		h.Abandon()
	}()
	select {
	case err := <-h.ended:
		if err != nil { // its connection has been lost since
			Claim(ctx, h.conn)
		}
	case <-ctx.Done():
	}
}

// Claim takes the mark from a host that state has. One that stays lets only a create go on that disrupts nothing.
func Claim(ctx context.Context, conn remote.Conn) {
	_, _ = remote.Output(ctx, conn, "rm -f "+survey.UnclaimedPath, nil)
}
