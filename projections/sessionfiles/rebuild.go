package sessionfiles

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/prompt"
)

// Walk shows each of the log's events in order. It is the caller's, so that the state's fold can share the pass.
type Walk func(each func(event.Event)) error

// pendingBytes bounds the lines that a pass holds, over all sessions, before it goes to their files.
const pendingBytes = 8 << 20

// pass folds every session at once. Reading stream by stream would cost a block of the log for each record.
type pass struct {
	source source
	put    func(piece) error
	// through is the last event of a stream that counts.
	through func(event.Stream) (event.Seq, error)

	scribes map[event.Stream]*scribe
	pending map[*scribe]bool
	size    int
}

// run goes through the whole walk even after an error of its own, since the walk is someone else's too.
func (p *pass) run(ctx context.Context, walk Walk) (err error) {
	p.source.recent, p.scribes, p.pending = map[event.Seq]event.Event{}, map[event.Stream]*scribe{}, map[*scribe]bool{}
	walkErr := walk(func(e event.Event) {
		if err == nil {
			err = p.add(e)
		}
	})
	for _, s := range p.scribes {
		if err = cmp.Or(walkErr, err, ctx.Err()); err == nil {
			err = s.drain(true)
		}
	}
	return cmp.Or(walkErr, err)
}

func (p *pass) add(e event.Event) error {
	p.source.remember(e)
	if opened, is := e.Body.(*event.SessionOpened); is && p.scribes[e.Stream] == nil {
		return p.open(e.Stream, opened)
	}
	if !prompt.Concerns(e.Body.Kind()) {
		return nil
	}
	s := p.scribes[e.Stream]
	if s == nil || e.Seq > s.Through {
		return nil
	}
	before := s.lines.Cap()
	err := s.add(e)
	p.pending[s] = true
	if p.size += s.lines.Cap() - before; err != nil || p.size < pendingBytes {
		return err
	}
	for s := range p.pending {
		if err := s.drain(false); err != nil {
			return err
		}
	}
	clear(p.pending)
	p.size = 0
	return nil
}

func (p *pass) open(stream event.Stream, opened *event.SessionOpened) error {
	through, err := p.through(stream)
	if err != nil {
		return err
	}
	s, err := newScribe(p.source, stream, transcript{Agent: opened.Agent, Topic: topicOf(opened.Key)}, through, p.put)
	if err == nil && len(s.starts) > 0 {
		p.scribes[stream] = s
	}
	return err
}

// Stats is what a rebuild did.
type Stats struct {
	Sessions int `json:"sessions"`
	// SetAside lists the files that someone else had changed.
	SetAside []*SetAsideError `json:"setAside,omitzero"`
}

// Rebuild makes every file again from the log alone. The log may grow meanwhile; the files wait.
// The state's rows must be fresh once walk returns.
func (p *Projector) Rebuild(ctx context.Context, walk Walk) (stats Stats, err error) {
	const sessionsPerCommit = 1024
	p.mu.Lock()
	defer p.mu.Unlock()
	defer func() { stats.SetAside = p.takeNotices() }()
	end := p.journal.Synced()
	all := pass{source: source{Journal: p.journal}, put: p.write, through: func(event.Stream) (event.Seq, error) { return end, nil }}
	if err := all.run(ctx, walk); err != nil {
		return stats, err
	}
	for streams := range slices.Chunk(slices.SortedFunc(maps.Keys(all.scribes), compare), sessionsPerCommit) {
		var rows []change
		for _, stream := range streams {
			rows = append(rows, all.scribes[stream].checkpoint(stream)...)
		}
		if err := save(p.journal.Log, false, rows...); err != nil {
			return stats, err
		}
	}
	stats.Sessions, p.backlog = len(all.scribes), newBacklog(end)
	p.whole = true
	return stats, p.settle(ctx, true)
}
