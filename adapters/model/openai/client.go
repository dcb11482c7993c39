package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/openclaw-go/openclaw/adapters/model"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/llm"
)

type client struct{ model.Endpoint }

// New returns a client of the named provider.
func New(name string, provider config.Provider) model.Client {
	return client{model.Endpoint{Name: name, Provider: provider, Path: "/chat/completions"}}
}

func (c client) Stream(ctx context.Context, body []byte, onDelta func(llm.Delta)) (llm.Answer, error) {
	header := http.Header{}
	if key := string(c.Provider.APIKey); key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
	return c.Post(ctx, header, body, onDelta, func(d *model.Draft) model.Decoder { return &decoder{Draft: d} })
}

// chunk is an event of a stream, or a whole response.
type chunk struct {
	ID      string `json:"id"`
	Choices []struct {
		Delta        *delta `json:"delta"`
		Message      *delta `json:"message"`
		FinishReason string `json:"finish_reason"`
	} `json:"choices"`
	Usage  *usage           `json:"usage"`
	Error  *json.RawMessage `json:"error"`
	Object string           `json:"object"`
}

type delta struct {
	Content          content           `json:"content"`
	Refusal          string            `json:"refusal"`
	ReasoningContent string            `json:"reasoning_content"`
	Reasoning        string            `json:"reasoning"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details"`
	ToolCalls        []callDelta       `json:"tool_calls"`
}

type callDelta struct {
	Index    int    `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string    `json:"name"`
		Arguments arguments `json:"arguments"`
	} `json:"function"`
	Extra extra `json:"extra_content"`
}

// content is a string or, from Mistral, a list of text and thinking parts.
type content struct{ text, thinking string }

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return unquote(data, &c.text)
	}
	var parts []struct {
		Text     string
		Thinking content
	}
	err := json.Unmarshal(data, &parts)
	var text, thinking strings.Builder
	for _, p := range parts {
		text.WriteString(p.Text)
		thinking.WriteString(p.Thinking.text)
	}
	c.text, c.thinking = text.String(), thinking.String()
	return err
}

// unquote spares most pieces a second run of the decoder, which has already found them valid.
func unquote(data []byte, into *string) error {
	if data[0] != '"' || bytes.IndexByte(data, '\\') >= 0 || !utf8.Valid(data) {
		return json.Unmarshal(data, into)
	}
	*into = string(data[1 : len(data)-1])
	return nil
}

// arguments is JSON in a string or, from some local servers, the object itself.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		*a = arguments(data)
		return nil
	}
	return unquote(data, (*string)(a))
}

type usage struct {
	Prompt        int `json:"prompt_tokens"`
	Completion    int `json:"completion_tokens"`
	Total         int `json:"total_tokens"`
	PromptDetails struct {
		Cached     int `json:"cached_tokens"`
		CacheWrite int `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	CompletionDetails struct {
		Reasoning int `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
}

func (u *usage) count() llm.Usage {
	uncounted := max(u.Total-u.Prompt-u.Completion, 0) // Gemini and xAI put reasoning in the total alone
	return llm.Usage{
		Input:      max(u.Prompt-u.PromptDetails.Cached-u.PromptDetails.CacheWrite, 0),
		Output:     u.Completion + uncounted,
		CacheRead:  u.PromptDetails.Cached,
		CacheWrite: u.PromptDetails.CacheWrite,
		Reasoning:  cmp.Or(u.CompletionDetails.Reasoning, uncounted),
	}
}

type decoder struct {
	*model.Draft
	thought *model.DraftThought
	calls   map[int]*model.DraftCall
}

func (d *decoder) Event(data []byte) (bool, error) {
	if string(bytes.TrimSpace(data)) == "[DONE]" {
		return true, nil
	}
	_, err := d.take(data)
	return false, err
}

func (d *decoder) Whole(data []byte) error {
	hasChoice, err := d.take(data)
	if err == nil && !hasChoice {
		return model.Classify(0, nil, data)
	}
	return err
}

func (d *decoder) take(data []byte) (hasChoice bool, err error) {
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return false, fmt.Errorf("unreadable response: %w", err)
	}
	if c.Error != nil || c.Object == "error" {
		return false, model.Classify(0, nil, data)
	}
	d.ID = cmp.Or(d.ID, c.ID)
	if c.Usage != nil {
		d.Usage = c.Usage.count()
	}
	if len(c.Choices) == 0 {
		return false, nil
	}
	choice := c.Choices[0]
	if piece := cmp.Or(choice.Delta, choice.Message); piece != nil {
		d.add(piece)
	}
	switch choice.FinishReason {
	case "":
	case "error", "network_error", "abort", "insufficient_system_resource":
		return true, fmt.Errorf("the provider gave up the answer: %s", choice.FinishReason)
	case "length", "max_tokens", "model_length":
		d.Stop = llm.Length
	default:
		d.Stop, d.Declined = cmp.Or(d.Stop, llm.Done), choice.FinishReason == "content_filter"
	}
	return true, nil
}

func (d *decoder) add(piece *delta) {
	if text := cmp.Or(piece.ReasoningContent, piece.Reasoning, piece.Content.thinking); text != "" {
		if d.thought == nil {
			d.thought = d.NewThought("", "")
		}
		if piece.ReasoningContent == "" && piece.Reasoning != "" {
			d.thought.Signature = shortField
		}
		d.Think(d.thought, text)
	}
	for _, raw := range piece.ReasoningDetails {
		var detail struct{ Type string }
		if json.Unmarshal(raw, &detail) == nil && detail.Type == "reasoning.encrypted" {
			d.NewThought("", string(raw)) // OpenRouter's form of a signature
		}
	}
	d.Say(piece.Content.text + piece.Refusal)
	for _, call := range piece.ToolCalls {
		d.addCall(call)
	}
}

func (d *decoder) addCall(piece callDelta) {
	if d.calls == nil {
		d.calls = map[int]*model.DraftCall{}
	}
	call, name := d.calls[piece.Index], piece.Function.Name
	if call == nil || piece.follows(call) {
		call = d.NewCall(piece.ID, name)
		d.calls[piece.Index] = call
	}
	call.ID, call.Name = cmp.Or(call.ID, piece.ID), cmp.Or(call.Name, name)
	d.Argue(call, string(piece.Function.Arguments))
	if signature := piece.Extra.Google.ThoughtSignature; signature != "" {
		d.NewThought(signature, "")
	}
}

// follows reports whether a piece starts another call under the same index, as each of Gemini's does.
func (piece callDelta) follows(call *model.DraftCall) bool {
	switch {
	case piece.Function.Name == "" || call.Name == "":
		return false
	case piece.ID != "":
		return piece.ID != call.ID
	default:
		return strings.HasPrefix(strings.TrimSpace(string(piece.Function.Arguments)), "{") && call.Whole()
	}
}
