package importer

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/gateway"
	"github.com/openclaw-go/openclaw/projections/journal"
	"github.com/openclaw-go/openclaw/projections/sessionfiles"
	"github.com/openclaw-go/openclaw/projections/statestore"
)

// A batch is committed at either size, so that neither memory nor a running gateway's pauses grow with a transcript.
const (
	batchInputs = 256
	batchBytes  = 1 << 20
)

var errOtherSource = errors.New("an import of it from other files was cut short")

// take imports one session, or the rest of it.
func (r *run) take(ctx context.Context, s *session) error {
	stream := event.SessionStream(string(s.key))
	here, err := statestore.Session(r.Journal.Log, stream)
	if err != nil {
		return err
	}
	kept, begun := r.imported[stream]
	met := r.met[stream]
	r.met[stream] = true

	switch {
	case met:
		r.note(s.file, s.line, "%s was left out: an entry before it has the same key", s.key)
		return nil
	case begun && !kept:
		r.note(s.file, s.line, "%s was left out: it has been erased here", s.key)
		return nil
	case here.Import.Ended != 0 && r.owns(stream, s.SessionID):
		r.tally.Skipped++
		return nil
	case !here.TakesImport():
		err = gateway.ErrOwnHistory
	default:
		err = r.convert(ctx, s, &batch{run: r, session: s, stream: stream, ids: map[string]bool{}}, here.Import.Open)
	}
	return r.leaveOut(s, err)
}

// leaveOut notes an error that concerns one session alone, and returns any other.
func (r *run) leaveOut(s *session, err error) error {
	if errors.Is(err, gateway.ErrOwnHistory) || errors.Is(err, errOtherSource) {
		r.tally.Skipped++
		r.note(s.file, s.line, "%s was left out: %v", s.key, err)
		return nil
	}
	return err
}

func (r *run) convert(ctx context.Context, s *session, out *batch, resumed bool) error {
	if resumed {
		if err := out.resume(); err != nil {
			return err
		}
	}
	h := &history{run: r, session: s, out: out}
	for _, t := range s.transcripts {
		if err := h.read(ctx, t); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(s.transcripts, func(t transcript) bool { return t.id == s.SessionID }) {
		if s.SessionFile != "" || s.TotalTokens > 0 {
			r.note(s.file, s.line, "%s has no transcript here that can be read, so it starts with an empty history", s.key)
		}
		if err := h.begin(s.SessionID, max(s.SessionStartedAt, 0)); err != nil {
			return err
		}
	}
	if err := h.end(); err != nil {
		return err
	}
	out.archives, out.messages = h.histories-1, h.messages
	r.ended = append(r.ended, out)
	var inputs, size int
	for _, b := range r.ended {
		inputs, size = inputs+max(len(b.waiting), 1), size+b.size
	}
	if inputs < batchInputs && size < batchBytes {
		return nil
	}
	return r.commitEnded()
}

func (r *run) commitEnded() error {
	ended := r.ended
	r.ended = nil
	if err := r.commitTogether(ended...); !errors.Is(err, gateway.ErrOwnHistory) {
		return err
	}
	// A message has reached one of them meanwhile.
	for _, b := range ended {
		if err := r.leaveOut(b.session, r.commitTogether(b)); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) commitTogether(ended ...*batch) error {
	var inputs []event.Event
	for _, b := range ended {
		inputs = append(inputs, b.waiting...)
	}
	if _, err := r.commit(inputs); err != nil {
		return err
	}
	for _, b := range ended {
		r.tally.Sessions++
		r.tally.Archives += b.archives
		r.tally.Messages += b.messages
	}
	return nil
}

func (r *run) commit(inputs []event.Event) ([]event.Event, error) {
	if r.DryRun || inputs == nil {
		return nil, nil
	}
	return r.Commit(inputs)
}

func standIn(stream event.Stream, id string) string {
	return event.DigestOf(stream.String(), id).String()
}

func isStandIn(id string) bool { return len(id) == len(event.Digest{}.String()) }

func (r *run) owns(stream event.Stream, id string) bool {
	return r.owners[strings.ToLower(id)] == stream || r.owners[standIn(stream, id)] == stream
}

// claimID replaces an id that cannot name a file of its own: OpenClaw lets two keys share one.
func (r *run) claimID(id string, out *batch) string {
	for {
		folded := strings.ToLower(id)
		if owner, taken := r.owners[folded]; sessionfiles.NamesFile(id) && (!taken || owner == out.stream) && !out.ids[folded] {
			r.owners[folded], out.ids[folded] = out.stream, true
			return id
		}
		id = standIn(out.stream, id)
	}
}

// batch commits one session's inputs.
type batch struct {
	*run
	session *session
	stream  event.Stream
	ids     map[string]bool
	// count is the number of inputs so far. Those in the log are recorded, and the rest are waiting.
	count    int
	recorded []recorded
	waiting  []event.Event
	size     int
	// archives and messages join the tally with the last commit.
	archives, messages int
}

// recorded has enough of an input to tell whether the source is still the same.
type recorded struct {
	seq  event.Seq
	what string
}

func gist(body event.Body) string {
	switch body := body.(type) {
	case *event.ImportBegun:
		return body.ID
	case *event.LineImported:
		return string(body.Role)
	}
	return string(body.Kind())
}

func (b *batch) resume() error {
	wanted := func(kind event.Kind) bool {
		return kind == (*event.ImportBegun)(nil).Kind() || kind == (*event.LineImported)(nil).Kind()
	}
	for e, err := range b.Journal.Stream(b.stream, journal.Span{Kinds: wanted}) {
		if err != nil {
			return err
		}
		b.recorded = append(b.recorded, recorded{e.Seq, gist(e.Body)})
	}
	return nil
}

func (b *batch) add(body event.Body) error {
	if b.count++; b.count <= len(b.recorded) {
		if b.recorded[b.count-1].what != gist(body) {
			return errOtherSource
		}
		return nil
	}
	b.waiting = append(b.waiting, event.Event{Stream: b.stream, Body: body})
	if line, is := body.(*event.LineImported); is {
		b.size += sizeOf(line)
	}
	if len(b.waiting) < batchInputs && b.size < batchBytes {
		return nil
	}
	return b.flush()
}

func sizeOf(line *event.LineImported) int {
	size := len(line.Text)
	if answer := line.Answer; answer != nil {
		size += len(answer.Text)
		for _, thought := range answer.Thoughts {
			size += len(thought.Text) + len(thought.Signature)
		}
		for _, call := range answer.ToolCalls {
			size += len(call.Arguments)
		}
	}
	return size
}

func (b *batch) flush() error {
	if err := b.commitEnded(); err != nil {
		return err
	}
	events, err := b.commit(b.waiting)
	if b.waiting, b.size = nil, 0; err != nil {
		return err
	}
	for _, e := range events {
		if e.Stream == b.stream && e.Body.Kind().IsInput() {
			b.recorded = append(b.recorded, recorded{seq: e.Seq})
		}
	}
	return nil
}

// seqOf finds an input in the log, and puts it there first if need be.
func (b *batch) seqOf(input int) (event.Seq, error) {
	if input >= len(b.recorded) {
		if err := b.flush(); err != nil || b.DryRun {
			return 0, err
		}
	}
	return b.recorded[input].seq, nil
}
