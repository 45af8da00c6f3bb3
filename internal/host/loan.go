package host

import (
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	_ "embed"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"terraform-provider-cargoship/internal/wait"
)

//go:embed loan.sh
var loanScript string

const (
	// slowestLoan, in bytes a second, is the least that is waited for before the rest is sought elsewhere.
	slowestLoan = 1 << 20
	// loanTick is well within the time for which lend waits for one.
	loanTick    = 10 * time.Second
	lendTimeout = 20 * time.Second
)

// errCannotLend is a failure that any other borrower would meet too.
var errCannotLend = errors.New("it cannot pass files on")

// borrow has the host take the rest of a file from another.
func (m *Machine) borrow(ctx context.Context, from *holder, t transfer) error {
	public, private, err := loanKey()
	if err != nil {
		return err
	}
	login, end, err := from.lend(ctx, public, m.Address, t.Had)
	defer end()
	if err != nil {
		return fmt.Errorf("%w: %w", errCannotLend, err)
	}
	user, port, _ := strings.Cut(login, " ")
	limit := stallTimeout + time.Duration(t.size/slowestLoan)*time.Second
	c := t.call("borrow", strconv.Itoa(int(limit.Seconds())), user, from.Address, port, from.conn.HostKey()).fed(private)
	return wait.AtMost(ctx, 2*limit, func(ctx context.Context) error { return m.transfers.run(ctx, c) })
}

// loanKey is of a kind that hosts in FIPS mode take.
func loanKey() (public string, private []byte, _ error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return "", nil, err
	}
	block, errPrivate := ssh.MarshalPrivateKey(key, "")
	signer, errPublic := ssh.NewSignerFromKey(key)
	if err := cmp.Or(errPrivate, errPublic); err != nil {
		return "", nil, err
	}
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(signer.PublicKey()))), pem.EncodeToMemory(block), nil
}

// lend opens a loan, and returns the user and port to come to. end closes it, and is called after an error too.
func (h *holder) lend(ctx context.Context, key, borrower string, skip int64) (login string, end func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	said, over, ended := make(chan string, 1), make(chan struct{}), make(chan struct{})
	ticks := readerFunc(func(p []byte) (int, error) {
		select {
		case <-time.After(loanTick):
			return copy(p, "."), nil
		case <-over:
			return 0, io.EOF
		}
	})
	var (
		line    strings.Builder
		failure error
	)
	listen := writerFunc(func(p []byte) (int, error) {
		if line.Write(p); strings.Count(line.String(), "\n") == 1 && strings.HasSuffix(string(p), "\n") {
			said <- strings.TrimSpace(line.String())
		}
		return len(p), nil
	})
	go func() {
		defer close(ended)
		failure = h.transfers.stream(ctx, ticks, listen, plain("lend", rand.Text(), key, borrower, h.file.stagingName(), h.file.Path, strconv.FormatInt(skip, 10)))
	}()
	end = func() {
		defer cancel()
		defer time.AfterFunc(lendTimeout, cancel).Stop()
		close(over)
		<-ended
	}
	select {
	case login = <-said:
		return login, end, nil
	case <-ended:
		return "", end, cmp.Or(failure, io.ErrUnexpectedEOF)
	case <-time.After(lendTimeout):
		cancel()
		return "", end, context.DeadlineExceeded
	}
}
