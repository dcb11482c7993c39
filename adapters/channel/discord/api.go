package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/openclaw-go/openclaw/adapters/channel/rest"
	"github.com/openclaw-go/openclaw/domain/chat"
)

const (
	fileTimeout = 5 * time.Minute
	// userAgent has the form without which Discord may block a request.
	userAgent = "DiscordBot (https://github.com/openclaw-go/openclaw, 1)"
)

// Discord's own error codes.
const (
	unknownMessage = 10008
	missingAccess  = 50001
	closedDirects  = 50007
	notForText     = 50008
	notPermitted   = 50013
)

// get reads something. It changes nothing, so its outcome is never unknown.
func (b *bot) get(ctx context.Context, path string, result any) error {
	return rest.Harmless(b.call(ctx, http.MethodGet, path, nil, result))
}

// call makes one attempt, with JSON parameters if there are any. Its error is a *chat.SendError.
func (b *bot) call(ctx context.Context, method, path string, params, result any) error {
	return b.client.Call(ctx, rest.Call{Method: method, URL: b.root + path, Header: b.header(), Params: params, Result: result, Refused: b.refused})
}

func (b *bot) header() http.Header {
	return http.Header{"Authorization": {"Bot " + b.token}, "User-Agent": {userAgent}}
}

func (b *bot) refused(response *http.Response, body []byte) error {
	var answer struct {
		Code       int             `json:"code"`
		Message    string          `json:"message"`
		Fields     json.RawMessage `json:"errors"`
		RetryAfter float32         `json:"retry_after"`
	}
	_ = json.Unmarshal(body, &answer) // a proxy's error page is not JSON; the status then speaks alone
	status := response.StatusCode
	detail := fmt.Sprintf("Discord answered %d %s%s", status, cmp.Or(answer.Message, http.StatusText(status)), answer.Fields)

	fault := chat.Rejected
	switch {
	case status == http.StatusUnauthorized:
		fault, detail = chat.Later, "Discord refuses the bot token: "+tokenAdvice(b.account)
	case status == http.StatusRequestEntityTooLarge:
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError, answer.Code == 0:
		fault = chat.Later
	case answer.Code == unknownMessage:
		fault = chat.Gone
	case answer.Code == missingAccess, answer.Code == notPermitted:
		detail += ": check the bot's permissions in that channel"
	case answer.Code == closedDirects:
		detail += ": they must share a server with the bot, and allow direct messages from it"
	case answer.Code == notForText:
		detail += ": in a forum, send to one of its posts"
	}
	failure := b.client.Fail(fault, detail)
	failure.WaitMs = cmp.Or(max(0, int64(math.Ceil(float64(answer.RetryAfter*1000)))), rest.RetryAfterMs(response))
	return failure
}
