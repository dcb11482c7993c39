// Package protocol is the gateway's WebSocket protocol: OpenClaw's version 4 with our own methods added,
// and a client that speaks it. docs/protocol.md describes it for clients in other languages.
package protocol

import (
	"encoding/json"
	"fmt"
)

// Version is the only version that we speak.
const Version = 4

// The limits that a gateway announces.
const (
	MaxPayload  = 25 << 20
	MaxBuffered = 50 << 20
	TickMs      = 30_000
)

// FrameType tells the three frames apart.
type FrameType string

// The types of frame.
const (
	RequestFrame  FrameType = "req"
	ResponseFrame FrameType = "res"
	EventFrame    FrameType = "event"
)

// Frame is one WebSocket message.
type Frame struct {
	Type    FrameType       `json:"type"`
	ID      string          `json:"id,omitzero"`
	Method  string          `json:"method,omitzero"`
	Params  json.RawMessage `json:"params,omitzero"`
	OK      *bool           `json:"ok,omitzero"`
	Error   *Error          `json:"error,omitzero"`
	Event   string          `json:"event,omitzero"`
	Payload json.RawMessage `json:"payload,omitzero"`
}

// Error is a request's refusal.
type Error struct {
	Code         ErrorCode    `json:"code"`
	Message      string       `json:"message"`
	Details      ErrorDetails `json:"details,omitzero"`
	RetryAfterMs int64        `json:"retryAfterMs,omitzero"`
}

func (e *Error) Error() string { return e.Message }

// ErrorCode says whether asking again can help.
type ErrorCode string

// The codes.
const (
	InvalidRequest ErrorCode = "INVALID_REQUEST"
	Unavailable    ErrorCode = "UNAVAILABLE"
)

// ErrorDetails says why a connect was refused.
type ErrorDetails struct {
	Code string `json:"code"`
}

// The reasons to refuse a connect.
const (
	WrongProtocol = "PROTOCOL_MISMATCH"
	Unauthorized  = "AUTH_UNAUTHORIZED"
	RateLimited   = "AUTH_RATE_LIMITED"
	BadDevice     = "DEVICE_AUTH_INVALID"
)

// Method ties a method's name to the types of its params and its result.
type Method[Params, Result any] string

// Event ties an event's name to the type of its payload.
type Event[Payload any] string

// From gives the payload of a frame, if the frame is this event.
func (e Event[Payload]) From(f Frame) (payload Payload, is bool) {
	is = f.Type == EventFrame && f.Event == string(e) && json.Unmarshal(f.Payload, &payload) == nil
	return payload, is
}

// None is the params of a method that takes none.
type None struct{}

// Done is the result of a method that has nothing more to say.
type Done struct {
	OK bool `json:"ok"`
}

// Subscribed is the result of a subscription.
type Subscribed struct {
	Subscribed bool `json:"subscribed"`
}

// FrameTooLarge is the refusal of a frame of more than limit bytes.
func FrameTooLarge(limit int) error {
	return fmt.Errorf("the frame is over the limit of %d bytes", limit)
}
