package model

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/openclaw-go/openclaw/domain/llm"
)

const longestCallID = 40

// History rewrites a request's messages into a form that every provider takes:
//
//   - It starts with the user, and does not end with the assistant.
//   - No message is blank, and only tool results follow one of their own role.
//   - Each call has a unique id and an object for arguments. Its one result follows, in the calls' order.
//   - Only the model that is asked has thoughts, and an image that it cannot take is a note.
//
// imageLimit is the wire's limit on one image in base64.
func History(r llm.Request, imageLimit int) []llm.Message {
	h := history{model: r.Model, ref: r.Model.Ref(), imageLimit: imageLimit, out: make([]llm.Message, 0, len(r.Messages)+1), ids: map[string]bool{}}
	for i, m := range r.Messages {
		switch m.Role {
		case llm.User:
			h.user(m)
		case llm.Assistant:
			h.assistant(m, r.Messages[i+1:])
		}
	}
	if len(h.out) == 0 || h.out[len(h.out)-1].Role == llm.Assistant {
		h.add(llm.Message{Role: llm.User, Text: "[Continue.]"})
	}
	h.joinTexts()
	return h.out
}

type history struct {
	model      llm.Model
	ref        string
	imageLimit int
	out        []llm.Message
	texts      []string // of the last message, until it is complete
	ids        map[string]bool
}

func (h *history) user(m llm.Message) {
	if m = h.withImages(m); !blank(m.Text) || len(m.Images) > 0 {
		h.add(m)
	}
}

func (h *history) assistant(m llm.Message, later []llm.Message) {
	if blank(m.Text) && len(m.ToolCalls) == 0 {
		return
	}
	if len(h.out) == 0 {
		h.add(llm.Message{Role: llm.User, Text: "[The conversation so far.]"})
	}
	own := m.Model == h.ref
	if !own {
		m.Thoughts = nil
	}
	written := m.ToolCalls
	m.Images, m.ToolCalls = nil, nil
	for _, call := range written {
		m.ToolCalls = append(m.ToolCalls, llm.ToolCall{ID: h.callID(call.ID, own), Name: toolName(call.Name), Arguments: object(call.Arguments)})
	}
	h.add(m)
	if len(written) == 0 {
		return
	}
	results := resultsAt(later)
	for i, call := range written {
		result := llm.Message{Role: llm.ToolResult, Text: "[The tool's outcome is unknown.]", IsError: true}
		if at := slices.IndexFunc(results, func(r llm.Message) bool { return r.CallID == call.ID }); at >= 0 {
			result = h.withImages(results[at])
			results = slices.Delete(results, at, at+1)
		}
		if blank(result.Text) {
			result.Text = "[No output.]"
		}
		result.CallID = m.ToolCalls[i].ID
		h.add(result)
	}
}

// resultsAt collects the tool results that come before the model speaks again.
func resultsAt(messages []llm.Message) []llm.Message {
	var results []llm.Message
	for _, m := range messages {
		if m.Role == llm.Assistant {
			break
		}
		if m.Role == llm.ToolResult {
			results = append(results, m)
		}
	}
	return results
}

func (h *history) add(m llm.Message) {
	if n := len(h.out); n > 0 && h.out[n-1].Role == m.Role && m.Role != llm.ToolResult {
		last := &h.out[n-1]
		last.Images, last.Thoughts, last.ToolCalls = append(last.Images, m.Images...), m.Thoughts, m.ToolCalls
	} else {
		h.joinTexts()
		h.out = append(h.out, m)
	}
	if !blank(m.Text) {
		h.texts = append(h.texts, m.Text)
	}
}

func (h *history) joinTexts() {
	if n := len(h.out); n > 0 {
		h.out[n-1].Text, h.texts = strings.Join(h.texts, "\n\n"), h.texts[:0]
	}
}

func (h *history) withImages(m llm.Message) llm.Message {
	images := m.Images
	m.Images = nil
	for _, image := range images {
		if sniffed := http.DetectContentType(image.Data); strings.HasPrefix(sniffed, "image/") {
			image.MIME = sniffed // providers refuse a type that the bytes belie
		}
		if why := h.refusal(image); why != "" {
			m.Text = strings.TrimLeft(m.Text+"\n[An image is left out: "+why+".]", "\n")
		} else {
			m.Images = append(m.Images, image)
		}
	}
	return m
}

func (h *history) refusal(image llm.Image) string {
	switch {
	case !h.model.Images:
		return "this model cannot see images"
	case len(image.Data) == 0:
		return "it is no longer stored"
	case !llm.IsImageType(image.MIME):
		return "its format is not supported"
	case base64.StdEncoding.EncodedLen(len(image.Data)) > h.imageLimit:
		return "it is too large"
	default:
		return ""
	}
}

// callID keeps an id if it can: some models lose their way when their own ids change.
func (h *history) callID(written string, own bool) string {
	id := written
	usable := plain(id, longestCallID) || own && id != "" && h.model.API == llm.OpenAICompletions
	for ; !usable || h.ids[id]; usable = true {
		sum := sha256.Sum256(fmt.Append(nil, id, len(h.ids)))
		id = hex.EncodeToString(sum[:])[:9] // the one length that Mistral takes
	}
	h.ids[id] = true
	return id
}

func toolName(written string) string {
	if plain(written, 64) {
		return written
	}
	return "unknown"
}

func plain(name string, longest int) bool {
	return name != "" && len(name) <= longest && !strings.ContainsFunc(name, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
	})
}

func object(arguments string) string {
	if strings.HasPrefix(strings.TrimSpace(arguments), "{") && json.Valid([]byte(arguments)) {
		return strings.ToValidUTF8(arguments, "\uFFFD")
	}
	return "{}"
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }
