package wire_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/openclaw-go/openclaw/domain/llm"
)

func canned(t testing.TB, api llm.API, response string) peer {
	return serve(t, api, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, response)
	}))
}

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }
func delta(json string) string     { return `{"choices":[{"delta":` + json + `}]}` }
func finish(reason string) string  { return `{"choices":[{"finish_reason":"` + reason + `"}]}` }

func TestDialects(t *testing.T) {
	const chat, messages = llm.OpenAICompletions, llm.AnthropicMessages
	hi := delta(`{"content":"hi"}`)
	for name, test := range map[string]struct {
		api      llm.API
		response string
		want     llm.Answer
		fault    llm.Fault
	}{
		"cached and reasoning tokens": {api: chat,
			response: events(hi, `{"choices":[],"error":null,"usage":{"prompt_tokens":100,"completion_tokens":30,"total_tokens":130,"prompt_tokens_details":{"cached_tokens":60},"completion_tokens_details":{"reasoning_tokens":20}}}`, "[DONE]"),
			want:     llm.Answer{Text: "hi", Stop: llm.Done, Usage: llm.Usage{Input: 40, CacheRead: 60, Output: 30, Reasoning: 20}}},
		"reasoning only in the total": {api: chat,
			response: events(hi, `{"usage":{"prompt_tokens":10,"completion_tokens":5,"total_tokens":40}}`, "[DONE]"),
			want:     llm.Answer{Text: "hi", Stop: llm.Done, Usage: llm.Usage{Input: 10, Output: 30, Reasoning: 25}}},
		"CRLF, comments and an open last event": {api: chat,
			response: ": wait\r\n\r\ndata:" + hi + "\r\n\r\ndata: [DONE]",
			want:     llm.Answer{Text: "hi", Stop: llm.Done}},
		"a byte order mark, CR, a ping and data on two lines": {api: chat,
			response: "\uFEFFdata: {\rdata: " + hi[1:] + "\r\revent: ping\ndata: alive\n\n" + events("[DONE]"),
			want:     llm.Answer{Text: "hi", Stop: llm.Done}},
		"no end mark": {api: chat, response: events(hi, finish("stop")), want: llm.Answer{Text: "hi", Stop: llm.Done}},
		"cut after the reason to stop": {api: chat,
			response: events(hi, finish("stop")) + `data: {"usa`, want: llm.Answer{Text: "hi", Stop: llm.Done}},
		"not streamed": {api: chat,
			response: "\n \n" + `{"id":"c","choices":[{"finish_reason":"tool_calls","message":{"content":null,"tool_calls":[{"id":"a","function":{"name":"f","arguments":{"x":1}}},{"id":"b","function":{"name":"f","arguments":"{"}}]}}]}`,
			want:     llm.Answer{ID: "c", Stop: llm.ToolUse, ToolCalls: []llm.ToolCall{{ID: "a", Name: "f", Arguments: `{"x":1}`}, {ID: "b", Name: "f", Arguments: "{"}}}},
		"calls that interleave": {api: chat,
			response: events(delta(`{"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"{"}},{"index":1,"id":"b","function":{"name":"g"}}]}`),
				delta(`{"tool_calls":[{"index":1,"function":{"arguments":"{}"}},{"index":0,"id":"a","function":{"name":"f","arguments":"}"}}]}`), finish("tool_calls")),
			want: llm.Answer{Stop: llm.ToolUse, ToolCalls: []llm.ToolCall{{ID: "a", Name: "f", Arguments: "{}"}, {ID: "b", Name: "g", Arguments: "{}"}}}},
		"Gemini's calls": {api: chat,
			response: events(delta(`{"tool_calls":[{"id":"a","extra_content":{"google":{"thought_signature":"sig"}},"function":{"name":"f","arguments":"{}"}}]}`),
				delta(`{"tool_calls":[{"id":"b","function":{"name":"f","arguments":"{}"}}]}`), finish("stop"), "[DONE]"),
			want: llm.Answer{Stop: llm.ToolUse, Thoughts: []llm.Thought{{Signature: "sig"}}, ToolCalls: []llm.ToolCall{{ID: "a", Name: "f", Arguments: "{}"}, {ID: "b", Name: "f", Arguments: "{}"}}}},
		"OpenRouter's reasoning": {api: chat,
			response: events(delta(`{"reasoning":"hm","reasoning_details":[{"type":"reasoning.text"},{"type":"reasoning.encrypted"}]}`), hi, "[DONE]"),
			want:     llm.Answer{Text: "hi", Stop: llm.Done, Thoughts: []llm.Thought{{Text: "hm", Signature: "reasoning"}, {Redacted: `{"type":"reasoning.encrypted"}`}}}},
		"content in parts": {api: chat,
			response: events(delta(`{"content":[{"type":"thinking","thinking":[{"text":"hm"}]},{"type":"text","text":"hi"}]}`), "[DONE]"),
			want:     llm.Answer{Text: "hi", Stop: llm.Done, Thoughts: []llm.Thought{{Text: "hm"}}}},
		"ended early":            {api: chat, response: events(hi), want: llm.Answer{Text: "hi"}, fault: llm.Unavailable},
		"ended inside a call":    {api: chat, response: events(delta(`{"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{\"pa"}}]}`), "[DONE]"), fault: llm.Unavailable},
		"an error in the stream": {api: chat, response: events(hi, `{"error":{"code":429,"message":"later"}}`), want: llm.Answer{Text: "hi"}, fault: llm.RateLimit},
		"an error with 200":      {api: chat, response: `{"error":{"code":402,"message":"pay"}}`, fault: llm.Billing},
		"filtered":               {api: chat, response: events(finish("content_filter"), "[DONE]"), fault: llm.Invalid},
		"a web page":             {api: chat, response: "<!doctype html>", fault: llm.Invalid},
		"nothing":                {api: chat, fault: llm.Unavailable},

		"redacted thinking and the cache": {api: messages,
			response: events(`{"type":"message_start","message":{"id":"m","usage":{"input_tokens":3,"cache_read_input_tokens":50,"cache_creation_input_tokens":7}}}`,
				`{"type":"content_block_start","index":0,"content_block":{"type":"redacted_thinking","data":"opaque"}}`, `{"type":"something_new"}`,
				`{"type":"content_block_start","index":1,"content_block":{"type":"text","text":"hi"}}`,
				`{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":9}}`, `{"type":"message_stop"}`),
			want: llm.Answer{ID: "m", Text: "hi", Stop: llm.Done, Thoughts: []llm.Thought{{Redacted: "opaque"}}, Usage: llm.Usage{Input: 3, Output: 9, CacheRead: 50, CacheWrite: 7}}},
		"a whole message": {api: messages,
			response: `{"content":[{"type":"thinking","thinking":"hm","signature":"s"},{"type":"tool_use","id":"a","name":"f","input":{"x":1}}],"stop_reason":"tool_use"}`,
			want:     llm.Answer{Stop: llm.ToolUse, Thoughts: []llm.Thought{{Text: "hm", Signature: "s"}}, ToolCalls: []llm.ToolCall{{ID: "a", Name: "f", Arguments: `{"x":1}`}}}},
	} {
		t.Run(name, func(t *testing.T) {
			answer, err := canned(t, test.api, test.response).ask(t, "hi")
			if test.fault != "" {
				wantFault(t, err, test.fault, "")
			} else if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(test.want, answer); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestCallsWithNoIDGetOne(t *testing.T) {
	call := delta(`{"tool_calls":[{"function":{"name":"f","arguments":"{}"}}]}`)
	answer, err := canned(t, llm.OpenAICompletions, events(call, call, "[DONE]")).ask(t, "hi")
	if calls := answer.ToolCalls; err != nil || len(calls) != 2 || calls[0].ID == "" || calls[0].ID == calls[1].ID {
		t.Errorf("got %+v, %v", answer, err)
	}
}

func TestSizeOfAnAnswer(t *testing.T) {
	text := strings.Repeat("x", 2<<20)
	answer, err := canned(t, llm.OpenAICompletions, events(delta(`{"content":"`+text+`"}`), "[DONE]")).ask(t, "hi")
	if err != nil || answer.Text != text {
		t.Errorf("got %d bytes, %v", len(answer.Text), err)
	}
}

func TestEndlessResponses(t *testing.T) {
	const chat, messages = llm.OpenAICompletions, llm.AnthropicMessages
	const long, idle = "too large: it is over the limit of 16 MB", "over 32 MB without finishing"
	piece := strings.Repeat("x", 32<<10)
	for name, test := range map[string]struct {
		api                llm.API
		head, unit, detail string
	}{
		"text":      {chat, "", events(delta(`{"content":"` + piece + `"}`)), long},
		"arguments": {chat, "", events(delta(`{"tool_calls":[{"function":{"name":"f","arguments":"` + piece + `"}}]}`)), long},
		"signature": {messages, events(`{"type":"content_block_start","content_block":{"type":"thinking"}}`),
			events(`{"type":"content_block_delta","delta":{"signature":"` + piece + `"}}`), long},
		"calls":        {chat, "", events(delta(`{"tool_calls":[{"function":{"name":"f","arguments":"{}"}}]}`)), "over 1024 tool calls"},
		"one line":     {chat, "data: ", piece, idle},
		"one event":    {chat, "", "data: " + piece + "\n", idle},
		"comments":     {chat, events(finish("stop")), ": " + piece + "\n\n", idle},
		"not streamed": {chat, `{"id":"`, piece, idle},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := serve(t, test.api, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				for _, err := io.WriteString(w, test.head); err == nil; {
					_, err = io.WriteString(w, test.unit)
				}
			})).ask(t, "hi")
			wantFault(t, err, llm.Invalid, test.detail)
		})
	}
}

func BenchmarkStream(b *testing.B) {
	for name, response := range map[string]string{
		"short":      events(delta(`{"content":"hi"}`), finish("stop"), "[DONE]"),
		"1000 words": strings.Repeat(events(delta(`{"content":"word "}`)), 1000) + events("[DONE]"),
		"8 MB event": events(delta(`{"content":"`+strings.Repeat("x", 8<<20)+`"}`), "[DONE]"),
	} {
		b.Run(name, func(b *testing.B) {
			p := canned(b, llm.OpenAICompletions, response)
			for b.Loop() {
				if _, err := p.stream(b.Context(), p.request(user("hi")), func(llm.Delta) {}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
