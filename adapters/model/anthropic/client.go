package anthropic

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/openclaw-go/openclaw/adapters/model"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/llm"
)

type client struct{ model.Endpoint }

// New returns a client of the named provider.
func New(name string, provider config.Provider) model.Client {
	return client{model.Endpoint{Name: name, Provider: provider, Path: "/v1/messages"}}
}

func (c client) Stream(ctx context.Context, body []byte, onDelta func(llm.Delta)) (llm.Answer, error) {
	header := http.Header{"Anthropic-Version": {"2023-06-01"}}
	var betas []string
	switch key := string(c.Provider.APIKey); {
	case strings.HasPrefix(key, "sk-ant-oat"):
		header.Set("Authorization", "Bearer "+key)
		betas = append(betas, "oauth-2025-04-20")
	case key != "":
		header.Set("X-Api-Key", key)
	}
	if bytes.HasPrefix(body, []byte(`{"thinking":{"type":"adaptive","block_binding":`)) {
		betas = append(betas, "thinking-binding-controls-2026-08-01")
	}
	if betas != nil {
		header.Set("Anthropic-Beta", strings.Join(betas, ","))
	}
	return c.Post(ctx, header, body, onDelta, func(d *model.Draft) model.Decoder { return &decoder{Draft: d, blocks: map[int]*open{}} })
}

type event struct {
	Type    string   `json:"type"`
	Index   int      `json:"index"`
	Message response `json:"message"`
	Block   piece    `json:"content_block"`
	Delta   piece    `json:"delta"`
	Usage   usage    `json:"usage"`
}

type response struct {
	ID         string  `json:"id"`
	Content    []piece `json:"content"`
	StopReason string  `json:"stop_reason"`
	Usage      usage   `json:"usage"`
}

// piece is a block, or a delta to a block or to the message.
type piece struct {
	Type        string          `json:"type"`
	Text        string          `json:"text"`
	Thinking    string          `json:"thinking"`
	Signature   string          `json:"signature"`
	Data        string          `json:"data"`
	ID          string          `json:"id"`
	Name        string          `json:"name"`
	Input       json.RawMessage `json:"input"`
	PartialJSON string          `json:"partial_json"`
	StopReason  string          `json:"stop_reason"`
}

type usage struct {
	Input         int `json:"input_tokens"`
	Output        int `json:"output_tokens"`
	CacheRead     int `json:"cache_read_input_tokens"`
	CacheWrite    int `json:"cache_creation_input_tokens"`
	OutputDetails struct {
		Thinking int `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
}

// open is the thought or call to which the deltas of an index belong.
type open struct {
	thought *model.DraftThought
	call    *model.DraftCall
}

type decoder struct {
	*model.Draft
	blocks map[int]*open
}

func (d *decoder) Event(data []byte) (bool, error) {
	var e event
	if err := json.Unmarshal(data, &e); err != nil {
		return false, fmt.Errorf("unreadable response: %w", err)
	}
	switch e.Type {
	case "message_start":
		d.ID = e.Message.ID
		d.count(e.Message.Usage)
		d.Progress(0)
	case "content_block_start":
		d.start(e.Index, e.Block)
	case "content_block_delta":
		d.add(e.Index, e.Delta)
	case "message_delta":
		d.count(e.Usage)
		d.stop(e.Delta.StopReason)
	case "message_stop":
		return true, nil
	case "error", "": // llama.cpp's errors have no type
		return false, model.Classify(0, nil, data)
	}
	return false, nil
}

func (d *decoder) Whole(data []byte) error {
	var r response
	if json.Unmarshal(data, &r) != nil || r.Content == nil {
		return model.Classify(0, nil, data)
	}
	d.ID = r.ID
	for i, block := range r.Content {
		d.start(i, block)
	}
	d.count(r.Usage)
	d.stop(r.StopReason)
	return nil
}

func (d *decoder) start(index int, block piece) {
	switch block.Type {
	case "thinking", "redacted_thinking":
		d.blocks[index] = &open{thought: d.NewThought("", block.Data)}
	case "tool_use":
		d.blocks[index] = &open{call: d.NewCall(block.ID, block.Name)}
		if input := string(block.Input); strings.Trim(input, "{} ") != "" && input != "null" {
			block.PartialJSON = input
		}
	}
	d.add(index, block)
}

func (d *decoder) add(index int, delta piece) {
	d.Say(delta.Text)
	switch block := d.blocks[index]; {
	case block == nil:
	case block.call != nil:
		d.Argue(block.call, delta.PartialJSON)
	default:
		d.Think(block.thought, delta.Thinking)
		d.Sign(block.thought, delta.Signature)
	}
}

// count takes running totals, of which an event may give only some.
func (d *decoder) count(u usage) {
	d.Usage = llm.Usage{
		Input:      cmp.Or(u.Input, d.Usage.Input),
		Output:     cmp.Or(u.Output, d.Usage.Output),
		CacheRead:  cmp.Or(u.CacheRead, d.Usage.CacheRead),
		CacheWrite: cmp.Or(u.CacheWrite, d.Usage.CacheWrite),
		Reasoning:  cmp.Or(u.OutputDetails.Thinking, d.Usage.Reasoning),
	}
}

func (d *decoder) stop(reason string) {
	switch reason {
	case "":
	case "max_tokens", "model_context_window_exceeded":
		d.Stop = llm.Length
	default:
		d.Stop, d.Declined = llm.Done, reason == "refusal"
	}
}
