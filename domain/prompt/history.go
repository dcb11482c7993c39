package prompt

import (
	"slices"
	"strings"

	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/inbound"
	"github.com/openclaw-go/openclaw/domain/llm"
	"github.com/openclaw-go/openclaw/domain/reply"
)

// largestImage is what every provider takes, once it has grown by a third as base64.
const largestImage = 3_750_000

// History is what a model may be shown of a session. The zero History is empty.
type History struct {
	summary string
	runs    []pastRun
	// focus is what /compact asked the summary to attend to.
	focus string
	size  int
}

// pastRun is the messages of one run, which are kept or summarised together.
type pastRun struct {
	seq      event.Seq
	messages []llm.Message
}

// Size is roughly the bytes that have been added.
func (h *History) Size() int { return h.size }

// Add folds in the session's next event.
func (h *History) Add(e event.Event, source Source) error {
	r := &reader{source: source}
	switch body := e.Body.(type) {
	case *event.SessionStarted:
		*h = History{}
	case *event.RunStarted:
		h.runs, h.focus = append(h.runs, pastRun{seq: e.Seq}), ""
		if turn := body.Intake.Turn; turn.Terms.Compact {
			command, _ := r.current(turn.Parts[0])
			h.focus = command.Body
		}
	case *event.LineImported:
		if body.Opens {
			h.runs = append(h.runs, pastRun{seq: e.Seq})
		}
	case *event.RunEnded:
		if last := len(h.runs) - 1; last >= 0 && (body.SetAside || len(h.runs[last].messages) == 0) {
			h.runs = h.runs[:last]
		}
	}

	switch entry := r.entry(e).(type) {
	case *Said:
		message := llm.Message{Role: llm.User, Text: inbound.Render(entry.Turn)}
		for _, current := range entry.Messages {
			message.Images = append(message.Images, images(current.Attachments)...)
		}
		h.append(message)
	case *Answered:
		// Silence is left out, lest it teach the token to a chat that is not told of it.
		if text := reply.Read(entry.Answer.Text).Text; strings.TrimSpace(text) != "" || len(entry.Answer.ToolCalls) > 0 {
			h.append(llm.Message{Role: llm.Assistant, Text: text, Model: entry.Model, Thoughts: entry.Answer.Thoughts, ToolCalls: entry.Answer.ToolCalls})
		}
	case *Cut:
		h.append(llm.Message{Role: llm.Assistant, Text: entry.Text})
		if entry.Continues {
			h.append(llm.Message{Role: llm.User, Text: "[Your reply was cut off. The chat has seen all of it so far. Continue from there, and repeat nothing.]"})
		}
	case *ToolResult:
		h.append(llm.Message{Role: llm.ToolResult, CallID: entry.Use.ID, Text: entry.Content, IsError: entry.IsError, Images: images(entry.Images)})
	case *Summary:
		h.summary = reply.Read(entry.Text).Text
		h.runs = slices.DeleteFunc(h.runs, func(run pastRun) bool { return run.seq < entry.KeptFrom })
	}
	return r.err
}

func (h *History) append(message llm.Message) {
	if len(h.runs) > 0 {
		run := &h.runs[len(h.runs)-1]
		run.messages = append(run.messages, message)
		h.size += sizeOf(message)
	}
}

func sizeOf(message llm.Message) int {
	const overhead = 160
	size := overhead + len(message.Text)
	for _, call := range message.ToolCalls {
		size += len(call.Arguments)
	}
	for _, thought := range message.Thoughts {
		size += len(thought.Text) + len(thought.Signature)
	}
	return size
}

func images(files []chat.Attachment) (images []llm.Image) {
	for _, file := range files {
		if file.Blob != "" && file.Size <= largestImage && llm.IsImageType(file.MIME) {
			images = append(images, llm.Image{MIME: file.MIME, Blob: file.Blob})
		}
	}
	return images
}
