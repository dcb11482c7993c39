package engine

import (
	"fmt"
	"sync"
	"time"

	"github.com/openclaw-go/openclaw/domain/event"
)

const (
	// MaxText is the longest message. Every platform's limit is far below it.
	MaxText = 4 << 20
	// DiskReserve is left for the answers to the messages that have been acknowledged.
	DiskReserve = 128 << 20
)

// Receive records messages, and returns once they are synced. With the disk nearly full it records none.
func (e *Engine) Receive(messages ...*event.MessageReceived) ([]event.Event, error) {
	return e.receive(messages)
}

// ReceiveWith is Receive for a message that stands or falls with some other inputs.
func (e *Engine) ReceiveWith(message *event.MessageReceived, along ...Input) ([]event.Event, error) {
	return e.receive([]*event.MessageReceived{message}, along...)
}

// receive commits other inputs along with the messages.
func (e *Engine) receive(messages []*event.MessageReceived, along ...Input) ([]event.Event, error) {
	if err := e.DiskFull(); err != nil {
		return nil, err
	}
	inputs := make([]Input, len(messages))
	for i, received := range messages {
		if len(received.Message.Text) > MaxText {
			return nil, fmt.Errorf("the message is over the limit of %d MB", MaxText>>20)
		}
		inputs[i].Body = received
	}
	return e.Submit(append(inputs, along...)...)
}

type diskGuard struct {
	mu      sync.Mutex
	checked time.Time
	err     error
}

// DiskFull says why no message is being taken, or is nil. It looks at most once a second.
func (e *Engine) DiskFull() error {
	guard := &e.disk
	guard.mu.Lock()
	defer guard.mu.Unlock()
	if time.Since(guard.checked) < time.Second {
		return guard.err
	}
	guard.checked, guard.err = time.Now(), nil
	// A file system that cannot tell its room is given the benefit of the doubt.
	if free, err := e.Log.Free(); err == nil && free < DiskReserve {
		guard.err = fmt.Errorf("the disk is nearly full: no message is acknowledged until %d MB are free", DiskReserve>>20)
	}
	return guard.err
}
