// Package imessage is the channel for iMessage and SMS on a Mac, through `imsg rpc`.
package imessage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/adapters/channel/child"
	"github.com/openclaw-go/openclaw/adapters/channel/jsonrpc"
	"github.com/openclaw-go/openclaw/adapters/channel/lease"
	"github.com/openclaw-go/openclaw/domain/config"
)

const callTimeout = 150 * time.Second // a send waits for Messages, which may have to start

// mac is the Messages of one macOS user. Receive has one imsg, and the sends have another,
// which is replaced after a failure: a send that hangs blocks all later ones in its process.
type mac struct {
	account *config.Account
	sending lease.Turn // Messages takes one send at a time
	spare   spare
	quiet   time.Duration // how long a subscription may be silent before it is renewed
	sent    ownRows       // only Receive uses it
}

var _ channel.Fetcher = (*mac)(nil)

// New makes the channel of an account. It does no I/O.
func New(account *config.Account) (channel.Channel, error) {
	return &mac{account: account, sending: lease.NewTurn(), quiet: time.Minute}, nil
}

// imsg is a running `imsg rpc`.
type imsg struct {
	process *child.Process
	lines   *jsonrpc.Lines
	stop    func()
}

// start returns once the program has answered, so that nothing counts as handed to one that cannot run.
func (m *mac) start(ctx context.Context) (*imsg, error) {
	cmd := child.Command(cmp.Or(m.account.CLIPath, "imsg"), "rpc")
	if m.account.DBPath != "" {
		cmd.Args = append(cmd.Args, "--db", m.account.DBPath)
	}
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, written := io.Pipe() // StdoutPipe would drop a last answer when the program exits
	cmd.Stdout = written
	process, err := child.Start(cmd)
	if err != nil {
		_ = requests.Close()
		return nil, fmt.Errorf("install imsg, or set %s: %w", m.account.Key("cliPath"), err)
	}
	go func() {
		<-process.Exited
		_ = written.Close()
	}()
	reading, stopReading := context.WithCancel(context.Background())
	p := &imsg{process: process, lines: jsonrpc.NewLines(reading, requests, output), stop: func() {
		stopReading()
		_, _ = output.Close(), requests.Close()
		process.Stop()
	}}
	if err := p.greet(ctx); err != nil {
		p.stop()
		return nil, fmt.Errorf("check %s, and that the gateway has Full Disk Access: %w", m.account.Key("cliPath"), err)
	}
	return p, nil
}

// greet fails unless the program answers. An older imsg refuses the method, which is an answer too.
func (p *imsg) greet(ctx context.Context) error {
	if err := p.call(ctx, "initialize", nil, nil); codeOf(err) == 0 {
		return err
	}
	return nil
}

func (p *imsg) call(ctx context.Context, method string, params, result any) error {
	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, errors.New("imsg did not answer "+method))
	defer cancel()
	return p.explain(jsonrpc.Transport(p.lines.Carry).Call(ctx, method, params, result))
}

func (p *imsg) explain(err error) error {
	if errors.Is(err, io.EOF) {
		return p.process.Ending()
	}
	return err
}

// codeOf is 0 unless imsg has refused a call.
func codeOf(err error) int {
	if refusal, is := errors.AsType[*jsonrpc.Error](err); is {
		return refusal.Code
	}
	return 0
}
