package reply

import (
	"strings"

	"github.com/openclaw-go/openclaw/domain/chunk"
)

// mention is a think block that opened in the middle of a line. If it is never closed, the answer only spoke of the tag.
type mention struct {
	raw       strings.Builder // from its tag on
	reasoning string          // what there was before it
	closed    bool            // by a tag outside code
}

// inProse reports whether words come before this place on its line.
func (s *scanner) inProse() bool {
	text, _ := s.visible.settled(true)
	return text != "" && !s.stray && !strings.HasSuffix(s.visible.all.String()[:s.visible.filled], "\n")
}

// isMentioned reports whether a think tag outside any block is a word of the answer, given what follows it.
func (s *scanner) isMentioned(t tag, ahead string) verdict {
	switch {
	case s.depth > 0 || !s.inProse():
		return no
	case t.kind == thinkOpen && s.noCloserLeft:
		return yes
	case t.kind != thinkClose:
		return no
	}
	before := s.visible.all.String()
	var followers string
	switch last := before[len(before)-1]; {
	case last == ' ' && !chunk.EndsSentence(strings.TrimRight(before, " ")):
		followers = " .,;:!?)"
	case last == '(':
		followers = ")"
	case last == '"' || last == '\'':
		followers = string(last)
	default:
		return no
	}
	switch {
	case ahead == "" && !s.finished:
		return notYet
	case ahead == "" || strings.IndexByte(followers, ahead[0]) >= 0:
		return yes
	}
	return no
}

// takeMention ends an unfinished block that was only a mention, and returns it as it was written.
func (s *scanner) takeMention() (raw string, found bool) {
	m, r := s.mention, &s.reasoning
	s.mention = nil
	if m == nil || m.closed || r.closed && r.code.inCode(r.current(), "", true) == yes { // a fence left open hid its end
		return "", false
	}
	*r, s.noCloserLeft = reasoningText{}, true
	r.all.WriteString(m.reasoning)
	return m.raw.String(), true
}
