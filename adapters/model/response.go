package model

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/openclaw-go/openclaw/domain/llm"
)

const (
	maxAnswerBytes  = 16 << 20
	maxAnswerBlocks = 1024
	// maxIdleBytes may come with nothing added to the answer. So it bounds one event, and a response that is not streamed.
	maxIdleBytes   = 2 * maxAnswerBytes
	maxStreamBytes = 1 << 30 // a token of 4 bytes comes in an event of 250
)

func tooLarge(format string, limit int) error {
	return &llm.Failure{Fault: llm.Invalid, Detail: "the answer is too large: " + fmt.Sprintf(format, limit)}
}

// meter ends a response that is past a limit.
type meter struct {
	body  io.Reader
	draft *Draft
	// idle is what has been read since the draft grew to its size.
	total, idle, size int
}

func (m *meter) excess() error {
	switch {
	case m.total > maxStreamBytes:
		return tooLarge("its stream is over the limit of %d MB", maxStreamBytes>>20)
	case m.idle > maxIdleBytes:
		return tooLarge("the server sent over %d MB without finishing a piece of it", maxIdleBytes>>20)
	}
	return m.draft.excess()
}

func (m *meter) Read(into []byte) (int, error) {
	if m.size != m.draft.size {
		m.size, m.idle = m.draft.size, 0
	}
	if err := m.excess(); err != nil {
		return 0, err
	}
	n, err := m.body.Read(into)
	m.total, m.idle = m.total+n, m.idle+n
	return n, err
}

func read(response io.Reader, draft *Draft, decoder Decoder) error {
	metered := &meter{body: response, draft: draft}
	body := bufio.NewReader(metered)
	var err error
	switch firstByte(body) { // servers get Content-Type wrong both ways
	case '<':
		return &llm.Failure{Fault: llm.Invalid, Detail: "the server sent a web page; check baseUrl"}
	case '{':
		err = readWhole(body, decoder)
	default:
		err = readEvents(body, draft, decoder)
	}
	return cmp.Or(metered.excess(), err)
}

// firstByte skips white space, with which some routers keep a connection open.
func firstByte(r *bufio.Reader) byte {
	for {
		next, err := r.Peek(1)
		if err != nil {
			return 0
		}
		if next[0] > ' ' {
			return next[0]
		}
		_, _ = r.Discard(1)
	}
}

func readWhole(body io.Reader, decoder Decoder) error {
	data, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	return decoder.Whole(data)
}

func readEvents(body *bufio.Reader, draft *Draft, decoder Decoder) error {
	cause := io.ErrUnexpectedEOF
	for data, err := range events(body) {
		if err != nil {
			cause = err
			break
		}
		last, err := decoder.Event(data)
		if _, cut := errors.AsType[*json.SyntaxError](err); cut {
			cause = err
			break
		}
		if err != nil || last || draft.excess() != nil {
			return err
		}
	}
	if draft.Stop != "" {
		return nil // only the usage or the end mark is missing
	}
	return fmt.Errorf("the stream broke: %w", cause)
}

// events yields the data of each server-sent event but pings, in a buffer that it uses again.
// A parser over bufio.Scanner, such as go-sse, would read a long event from its start each time that more of it came.
func events(body *bufio.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		var data []byte
		var ping bool
		dispatch := func() bool {
			whole, skipped := bytes.TrimSpace(data), ping
			data, ping = data[:0], false
			return len(whole) == 0 || skipped || yield(whole, nil)
		}
		for {
			text, err := body.ReadBytes('\n')
			if err != nil && !errors.Is(err, io.EOF) {
				yield(nil, err)
				return
			}
			text = bytes.TrimSuffix(bytes.TrimSuffix(bytes.TrimPrefix(text, []byte("\uFEFF")), []byte("\n")), []byte("\r"))
			for line := range bytes.SplitSeq(text, []byte("\r")) {
				switch field, value, _ := bytes.Cut(line, []byte(":")); {
				case string(field) == "data":
					data = append(append(data, value...), '\n')
				case string(field) == "event":
					ping = string(bytes.TrimSpace(value)) == "ping"
				case len(line) == 0 && !dispatch():
					return
				}
			}
			if err != nil {
				dispatch() // some servers leave the last event open
				return
			}
		}
	}
}
