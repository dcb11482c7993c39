// Package export turns sessions into a conversation that people can read, as Markdown or as one HTML page.
package export

import (
	"cmp"
	"iter"
	"strings"

	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/domain/llm"
	"github.com/openclaw-go/openclaw/domain/markup"
	"github.com/openclaw-go/openclaw/domain/prompt"
	"github.com/openclaw-go/openclaw/domain/reply"
	"github.com/openclaw-go/openclaw/domain/state"
	"github.com/openclaw-go/openclaw/projections/audit"
	"github.com/openclaw-go/openclaw/projections/journal"
)

// Role is what an Entry is.
type Role string

// The roles.
const (
	Heading Role = "heading" // begins a session: Who is its key, and Note says where it is spoken to
	Person  Role = "person"
	Agent   Role = "agent" // its Text is Markdown
	Gateway Role = "gateway"
	Aside   Role = "aside" // reasoning, a tool call, its result or a summary, under the label Who
	Remark  Role = "remark"
)

// Entry is one thing that was said or done.
type Entry struct {
	Role  Role       `json:"role"`
	At    event.Time `json:"at,omitzero"`
	Who   string     `json:"who,omitzero"`
	Text  string     `json:"text,omitzero"`
	Files []File     `json:"files,omitzero"`
	Note  string     `json:"note,omitzero"`
}

// File is an attachment. Only a picture that a page can hold has Data.
type File struct {
	Label string `json:"label"`
	MIME  string `json:"mime,omitzero"`
	Data  []byte `json:"data,omitzero"`
}

// A page holds pictures up to this size, in formats that can carry no script.
const largestPicture = 2 << 20

// Entries yields a session's conversation within a window, after its Heading; nothing if it has none there.
// An error is the last item.
func Entries(j journal.Journal, session *state.Session, window audit.Window, pictures bool) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		c := converter{journal: j, agent: session.Agent, pictures: pictures}
		// The last entry is held back, since the next event may say that its message went no further.
		held := Entry{Role: Heading, Who: session.Key, Note: whereabouts(session.Origin)}
		for e, err := range (audit.Selection{Stream: &session.Stream, Window: window}).Timeline(j) {
			var entries []Entry
			if err == nil {
				entries = c.entries(e)
			}
			if err = cmp.Or(err, c.err); err != nil {
				yield(Entry{}, err)
				return
			}
			if note := endOfMessage(e); note != "" && held.Role == Person {
				held.Note = note
			}
			for _, entry := range entries {
				if !yield(held, nil) {
					return
				}
				held, held.At = entry, j.Happened(e)
			}
		}
		if held.Role != Heading {
			yield(held, nil)
		}
	}
}

func whereabouts(origin event.Origin) string {
	if origin.Title == "" {
		return origin.Address.Channel
	}
	return origin.Title + ", on " + origin.Address.Channel
}

func endOfMessage(e event.Event) string {
	switch e.Body.(type) {
	case *event.MessageKept, *event.MessageRefused, *event.MessageDuplicate:
		return audit.Describe(e)[0].Sentence()
	}
	return ""
}

// converter keeps the first error.
type converter struct {
	journal  journal.Journal
	agent    string
	pictures bool
	err      error
}

func (c *converter) entries(e event.Event) []Entry {
	remark := func(subject string) []Entry {
		step := audit.Describe(e)[0]
		step.Detail = ""
		return []Entry{{Role: Remark, Text: subject + step.Sentence()}}
	}
	ours := func(purpose event.Purpose, text string) []Entry {
		if purpose != event.ForNotice && purpose != event.ForFailure {
			return nil
		}
		return []Entry{{Role: Gateway, Who: "gateway", Text: text}}
	}
	switch body := e.Body.(type) {
	case *event.MessageReceived:
		m := body.Message
		return []Entry{{Role: Person, Who: cmp.Or(audit.Who(m.Sender), "operator"), Text: m.Text, Files: c.files(m.Attachments...)}}
	case *event.MediaFetched:
		if files := c.files(body.File); files[0].Data != nil {
			return []Entry{{Role: Person, Files: files}}
		}
	case *event.ChunkQueued:
		return ours(body.Purpose, body.Text.Plain)
	case *event.ReplyPosted:
		return ours(body.Purpose, markup.Parse(body.Text).Plain)
	case *event.SessionStarted:
		if body.Rule.Name != event.FirstMessage {
			return remark("")
		}
	case *event.RunEnded:
		if body.Outcome != event.Answered {
			return remark("the run ")
		}
	case *event.QueueDropped:
		return remark("the queue ")
	case *event.ChunkAbandoned:
		if body.Retryable {
			return []Entry{{Role: Remark, Text: "a reply was not delivered: " + audit.Reason(body.Rule.Name)}}
		}
	case *event.Erased:
		if body.Was == (*event.MessageReceived)(nil).Kind() || body.Was == (*event.ModelAnswered)(nil).Kind() {
			return []Entry{{Role: Remark, Text: "erased"}}
		}
	case *event.ModelAnswered, *event.AnswerCut, *event.ToolFinished, *event.ToolSkipped, *event.SessionCompacted, *event.LineImported:
		entry, err := prompt.EntryOf(e, c.journal)
		c.err = cmp.Or(c.err, err)
		return c.ofModel(entry)
	}
	return nil
}

func (c *converter) ofModel(entry prompt.Entry) (entries []Entry) {
	switch entry := entry.(type) {
	case *prompt.Said: // only an imported one comes this way
		entries = []Entry{{Role: Person, Who: "user", Text: entry.Messages[0].Text, Files: c.files(entry.Messages[0].Attachments...)}}
	case *prompt.Answered:
		parts := reply.Read(entry.Answer.Text)
		var thoughts []string
		for _, thought := range entry.Answer.Thoughts {
			thoughts = append(thoughts, thought.Text)
		}
		if reasoning := strings.TrimSpace(strings.Join(append(thoughts, parts.Reasoning), "\n\n")); reasoning != "" {
			entries = append(entries, Entry{Role: Aside, Who: "Reasoning", Text: reasoning})
		}
		if strings.TrimSpace(parts.Text) != "" {
			entries = append(entries, Entry{Role: Agent, Who: c.agent, Text: parts.Text, Note: entry.Model})
		}
		for _, call := range entry.Answer.ToolCalls {
			entries = append(entries, Entry{Role: Aside, Who: "Call of " + call.Name, Text: call.Arguments})
		}
	case *prompt.Cut:
		entries = []Entry{{Role: Agent, Who: c.agent, Text: entry.Text, Note: "broke off here"}}
	case *prompt.ToolResult:
		label := "Result of "
		if entry.IsError {
			label = "Error from "
		}
		entries = []Entry{{Role: Aside, Who: label + entry.Use.Name, Text: entry.Content, Files: c.files(entry.Images...)}}
	case *prompt.Summary:
		entries = []Entry{{Role: Aside, Who: "Summary of the older history", Text: entry.Text}}
	}
	return entries
}

func (c *converter) files(attachments ...chat.Attachment) (files []File) {
	for _, attachment := range attachments {
		file := File{Label: strings.TrimSpace(string(attachment.Kind) + " " + attachment.Name)}
		if c.pictures && attachment.Blob != "" && attachment.Size <= largestPicture && llm.IsImageType(attachment.MIME) {
			data, err := c.journal.Blob(attachment.Blob)
			file.MIME, file.Data, c.err = attachment.MIME, data, cmp.Or(c.err, err)
		}
		files = append(files, file)
	}
	return files
}
