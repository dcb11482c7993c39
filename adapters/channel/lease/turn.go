package lease

import "context"

// Turn is a lock whose wait can be given up.
type Turn chan struct{}

// NewTurn makes one that is free.
func NewTurn() Turn { return make(Turn, 1) }

// Take waits for the turn. Its error is the cause of the context's end.
func (t Turn) Take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Release ends the turn.
func (t Turn) Release() { <-t }
