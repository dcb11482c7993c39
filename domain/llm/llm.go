// Package llm describes a model call the same way for every provider.
package llm

import "github.com/openclaw-go/openclaw/domain/blob"

// API is a wire format.
type API string

// The wire formats that we speak. Echo is the built-in offline stand-in.
const (
	OpenAICompletions API = "openai-completions"
	AnthropicMessages API = "anthropic-messages"
	Echo              API = "echo"
)

// Model is all about a model that shapes a request. It is recorded with each call, so it holds no endpoint or key.
type Model struct {
	Provider      string `json:"provider"`
	ID            string `json:"id"`
	API           API    `json:"api"`
	ContextWindow int    `json:"contextWindow,omitzero"`
	MaxTokens     int    `json:"maxTokens,omitzero"`
	Reasoning     bool   `json:"reasoning,omitzero"`
	Images        bool   `json:"images,omitzero"`
	Compat        Compat `json:"compat,omitzero"`
}

// Compat is how a model departs from the usual form of its wire.
type Compat struct {
	// Efforts lists the efforts that the model takes, lowest first, with spaces between; "none" stands for off.
	// On Anthropic's wire, a model that has any thinks adaptively, and one that has none takes a budget.
	Efforts string `json:"efforts,omitzero"`
	// NoEffortWithTools is for a model that takes tools only with the effort "none".
	NoEffortWithTools bool `json:"noEffortWithTools,omitzero"`
	OldMaxTokens      bool `json:"oldMaxTokens,omitzero"` // max_tokens, for max_completion_tokens
	NoStreamUsage     bool `json:"noStreamUsage,omitzero"`
	NoTools           bool `json:"noTools,omitzero"`
	// SignedCalls is for Gemini, which refuses a tool call that has no thought signature.
	SignedCalls bool `json:"signedCalls,omitzero"`
	// BoundThoughts is for a Claude model whose thoughts are void once anything before them has changed.
	BoundThoughts bool `json:"boundThoughts,omitzero"`
}

// Ref is the model's name in the config, "provider/id".
func (m Model) Ref() string { return m.Provider + "/" + m.ID }

// Thinking is how hard a model is asked to reason. Empty leaves it to the provider.
type Thinking string

// Choices lists the levels.
func (Thinking) Choices() []string {
	return []string{"off", "minimal", "low", "medium", "high", "xhigh", "adaptive", "max"}
}

// Request is one call. The same Request always encodes to the same bytes.
type Request struct {
	Model    Model
	Thinking Thinking
	System   string
	Tools    []Tool
	Messages []Message
}

// Tool is a tool as the model is told of it.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Schema      string `json:"schema"` // JSON Schema text
}

// Role is who a message is from.
type Role string

// The roles.
const (
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "toolResult"
)

// Message is one step of a conversation. Neighbours may share a role.
type Message struct {
	Role   Role
	Text   string
	Images []Image // User and ToolResult

	// Assistant only. Thoughts go back to no model but the one that Model (a Ref) names.
	Model     string
	Thoughts  []Thought
	ToolCalls []ToolCall

	// ToolResult only.
	CallID  string
	IsError bool
}

// IsImageType reports whether a MIME type is of a picture that models and browsers take. None of them can carry a script.
func IsImageType(mime string) bool {
	return mime == "image/jpeg" || mime == "image/png" || mime == "image/gif" || mime == "image/webp"
}

// Image is a picture for the model. Data is read from Blob just before the request is encoded.
type Image struct {
	MIME string
	Blob blob.Hash
	Data []byte
}

// Thought is a block of reasoning.
type Thought struct {
	Text      string `json:"text,omitzero"`
	Signature string `json:"signature,omitzero"`
	Redacted  string `json:"redacted,omitzero"` // the provider's opaque stand-in for Text
}

// ToolCall is a complete call. Arguments is the model's own text, which may not be valid JSON.
type ToolCall struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments,omitzero"`
}

// Delta is a piece of a streamed answer. An empty one only shows that the model is still working.
type Delta struct {
	Text      string
	Reasoning string
}

// Stop is why a model stopped.
type Stop string

// The reasons to stop.
const (
	Done    Stop = "stop"
	ToolUse Stop = "toolUse"
	Length  Stop = "length"
)

// Answer is a finished call. Text is exactly the deltas' texts, joined.
type Answer struct {
	ID        string     `json:"id,omitzero"`
	Text      string     `json:"text,omitzero"`
	Thoughts  []Thought  `json:"thoughts,omitzero"`
	ToolCalls []ToolCall `json:"toolCalls,omitzero"`
	Stop      Stop       `json:"stop"`
	Usage     Usage      `json:"usage,omitzero"`
}

// Usage counts tokens. Input leaves out the cached ones; Output includes Reasoning.
type Usage struct {
	Input      int `json:"input,omitzero"`
	Output     int `json:"output,omitzero"`
	CacheRead  int `json:"cacheRead,omitzero"`
	CacheWrite int `json:"cacheWrite,omitzero"`
	Reasoning  int `json:"reasoning,omitzero"`
}

// Total is every token that the call read or wrote.
func (u Usage) Total() int { return u.Input + u.Output + u.CacheRead + u.CacheWrite }

// Plus adds two counts.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.Output + v.Output, u.CacheRead + v.CacheRead, u.CacheWrite + v.CacheWrite, u.Reasoning + v.Reasoning}
}

// Price is in US dollars for a million tokens.
type Price struct {
	Input      float64 `json:"input,omitzero"`
	Output     float64 `json:"output,omitzero"`
	CacheRead  float64 `json:"cacheRead,omitzero"`
	CacheWrite float64 `json:"cacheWrite,omitzero"`
}

// Of is what some tokens cost, in US dollars. The conversions keep a processor from fusing the steps, and so rounding otherwise.
func (p Price) Of(u Usage) float64 {
	return (float64(float64(u.Input)*p.Input) + float64(float64(u.Output)*p.Output) +
		float64(float64(u.CacheRead)*p.CacheRead) + float64(float64(u.CacheWrite)*p.CacheWrite)) / 1e6
}

// Fault classifies a failed call.
type Fault string

// The classes of failure.
const (
	Auth        Fault = "auth"
	Billing     Fault = "billing"
	RateLimit   Fault = "rate-limit"
	Overload    Fault = "overload"
	Overflow    Fault = "overflow"    // the request does not fit the context window
	Unavailable Fault = "unavailable" // no connection, a server error, or a stream that broke
	Stalled     Fault = "stalled"     // the stream went quiet
	Invalid     Fault = "invalid"     // anything else: asking again would not help
)

// Failure is a failed call.
type Failure struct {
	Fault  Fault  `json:"fault"`
	WaitMs int64  `json:"waitMs,omitzero"` // from Retry-After
	Detail string `json:"detail,omitzero"` // bounded; never holds a credential
}

func (f *Failure) Error() string { return string(f.Fault) + ": " + f.Detail }

// EstimateTokens guesses the size of a text, erring on the large side for most languages.
func EstimateTokens(text string) int { return (len(text) + 2) / 3 }
