package imessage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/adapters/channel/jsonrpc"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
)

// imsg's own codes for a request that it did not begin.
const (
	serverBusy  = -32000
	noDatabase  = -32002
	laneBlocked = -32004
)

type sendParams struct {
	To             string         `json:"to,omitzero"`
	Service        config.Service `json:"service,omitzero"`
	Region         string         `json:"region,omitzero"`
	ChatID         int64          `json:"chat_id,omitzero"`
	ChatGUID       string         `json:"chat_guid,omitzero"`
	ChatIdentifier string         `json:"chat_identifier,omitzero"`
	Text           string         `json:"text,omitzero"`
	File           string         `json:"file,omitzero"`
}

func (m *mac) addressed(to string) (p sendParams, err error) {
	switch kind, id, _ := strings.Cut(to, ":"); kind {
	case "chat_id":
		p.ChatID, err = strconv.ParseInt(id, 10, 64)
	case "chat_guid":
		p.ChatGUID = id
	case "chat_identifier":
		p.ChatIdentifier = id
	case "imessage", "sms":
		p.To, p.Service, p.Region = id, config.Service(kind), m.account.Region
	default:
		p.To, p.Service, p.Region = to, cmp.Or(m.account.Service, "auto"), m.account.Region
	}
	return p, err
}

// Send implements channel.Channel. The id is empty where imsg did not see the new row.
func (m *mac) Send(ctx context.Context, message channel.Outgoing) (id string, err error) {
	params, err := m.addressed(message.To.Chat)
	if err != nil {
		return "", &chat.SendError{Fault: chat.Rejected, Detail: "chat_id takes a number, as `imsg chats` lists them"}
	}
	params.Text = message.Text.Unformatted().Plain
	if message.File != nil {
		folder, err := os.MkdirTemp("", "openclaw-imessage-")
		if err != nil {
			return "", notSent(err)
		}
		defer func() { _ = os.RemoveAll(folder) }() // imsg has made its own copy by then
		if params.File, err = stage(folder, message.File); err != nil {
			return "", notSent(err)
		}
	}

	if err := m.sending.Take(ctx); err != nil {
		return "", notSent(err)
	}
	defer m.sending.Release()
	program, err := m.sender(ctx)
	if err != nil {
		return "", notSent(err)
	}
	var sent struct{ GUID string }
	if err := program.call(ctx, "send", params, &sent); err != nil {
		program.stop()
		return "", &chat.SendError{Fault: faultOf(err), Detail: refusalText(err)}
	}
	m.spare.keepOrStop(program)
	return sent.GUID, nil
}

// sender gives an imsg that has just answered. A send to one that has gone would have an unknown outcome.
func (m *mac) sender(ctx context.Context) (*imsg, error) {
	if program := m.spare.take(); program != nil {
		if program.greet(ctx) == nil {
			return program, nil
		}
		program.stop()
	}
	return m.start(ctx)
}

func notSent(err error) error { return &chat.SendError{Fault: chat.Later, Detail: err.Error()} }

func faultOf(err error) chat.SendFault {
	refusal, is := errors.AsType[*jsonrpc.Error](err)
	if !is {
		return chat.Unknown
	}
	var data struct {
		RetrySafe bool `json:"retry_safe"`
	}
	_ = json.Unmarshal(refusal.Data, &data) // it is often a string
	switch code := refusal.Code; {
	case code == jsonrpc.InvalidParams:
		return chat.Rejected
	case data.RetrySafe, code == serverBusy, code == noDatabase, code == laneBlocked:
		return chat.Later
	default:
		return chat.Unknown
	}
}

// refusalText adds a refusal's data, where imsg gives the cause.
func refusalText(err error) string {
	if refusal, is := errors.AsType[*jsonrpc.Error](err); is {
		return strings.TrimSpace(fmt.Sprintf("%.200s %.300s", err, refusal.Data))
	}
	return err.Error()
}
