// Package lease shares a link that cannot exist twice, such as a daemon or a linked device, between Receive and Send.
// It is open while anyone uses it, so Send also works where nothing receives.
package lease

import (
	"context"
	"sync"
)

// Link opens for its first user and closes after its last.
type Link[T any] struct {
	open func(context.Context) (value T, shut func(), err error)
	turn Turn

	value T
	shut  func()
	users int
}

// New makes a closed link. The context given to open bounds only the opening.
func New[T any](open func(context.Context) (value T, shut func(), err error)) *Link[T] {
	return &Link[T]{open: open, turn: NewTurn()}
}

// Take keeps the link open until release is called.
func (l *Link[T]) Take(ctx context.Context) (value T, release func(), err error) {
	if err := l.turn.Take(ctx); err != nil {
		return value, nil, err
	}
	defer l.turn.Release()
	if l.users == 0 {
		if l.value, l.shut, err = l.open(ctx); err != nil {
			return value, nil, err
		}
	}
	l.users++
	return l.value, sync.OnceFunc(l.release), nil
}

func (l *Link[T]) release() {
	l.turn <- struct{}{}
	defer l.turn.Release()
	if l.users--; l.users == 0 {
		l.shut()
	}
}
