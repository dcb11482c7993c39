package line

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/adapters/channel/rest"
	"github.com/openclaw-go/openclaw/adapters/channel/webhook"
	"github.com/openclaw-go/openclaw/domain/chat"
)

const (
	// namePatience is how long a webhook waits for names. LINE gives it two seconds in all.
	namePatience = 700 * time.Millisecond
	quoteRunes   = 500
)

// seen is what we keep of a message, ours or theirs, for when it is quoted.
type seen struct {
	ours       bool
	sender     chat.Sender
	text       string
	quoteToken string
}

func (b *bot) remember(id string, message seen) {
	runes := []rune(message.text)
	message.text = string(runes[:min(len(runes), quoteRunes)])
	b.seen.Put(id, message)
}

func (b *bot) Verify(request *http.Request, body []byte) error {
	given := request.Header.Get("X-Line-Signature")
	if given == "" {
		return webhook.ErrAnonymous
	}
	mac := hmac.New(sha256.New, []byte(b.secret))
	mac.Write(body)
	if !hmac.Equal([]byte(given), base64.StdEncoding.AppendEncode(nil, mac.Sum(nil))) {
		return errors.New("it was not signed with our channel secret: " + b.secretAdvice())
	}
	return nil
}

// Check tries the token, and with the same call learns whether LINE would post to us at all.
func (b *bot) Check(ctx context.Context) error {
	var hook struct {
		Active bool `json:"active"`
	}
	err := b.get(ctx, b.root+"/v2/bot/channel/webhook/endpoint", &hook)
	if r, refused := errors.AsType[*refusal](err); refused && r.status == http.StatusNotFound && r.reason != "" || err == nil && !hook.Active {
		return errors.New(`LINE posts no messages: in the LINE Developers Console, set a webhook URL that leads to ` + b.endpoint.Path + `, and turn on "Use webhook"`)
	}
	return outward(err)
}

func (b *bot) Take(ctx context.Context, inbox channel.Inbox, body []byte) error {
	posted := webhook.Decode[callback](body)
	naming, cancel := context.WithTimeout(ctx, namePatience)
	defer cancel()
	var messages []chat.Message
	for _, e := range posted.Events {
		message, is := e.translate(b.account.ID, posted.Destination)
		if !is {
			continue
		}
		b.name(naming, e.Source, &message)
		if quote := message.ReplyTo; quote != nil {
			earlier, _ := b.seen.Peek(quote.ID)
			if quote.Sender, quote.Text = earlier.sender, earlier.text; earlier.ours {
				quote.Sender = chat.Sender{ID: posted.Destination, Bot: true}
			}
		}
		// Both go before Deliver, after which the answer may come at once.
		b.remember(message.ID, seen{sender: message.Sender, text: message.Text, quoteToken: e.Message.QuoteToken})
		b.keepReplyToken(message.Place.Address.Chat, e.ReplyToken)
		messages = append(messages, message)
	}
	if len(messages) == 0 {
		return nil
	}
	return inbox.Deliver(ctx, messages...)
}

// name fills in the sender's and the group's names, which no event carries. A message can do without them.
func (b *bot) name(ctx context.Context, from source, message *chat.Message) {
	profile := "/v2/bot/profile/"
	switch {
	case from.Group != "":
		group := "/v2/bot/group/" + url.PathEscape(from.Group)
		profile, message.Place.Title = group+"/member/", b.nameAt(ctx, group+"/summary")
	case from.Room != "":
		profile = "/v2/bot/room/" + url.PathEscape(from.Room) + "/member/"
	}
	if from.User != "" {
		message.Sender.Name = b.nameAt(ctx, profile+url.PathEscape(from.User))
	}
}

// nameAt keeps a refusal like a name, so as not to ask at every message.
func (b *bot) nameAt(ctx context.Context, path string) string {
	name, _ := b.names.Get(path, func() (string, error) {
		var named struct {
			Person string `json:"displayName"`
			Group  string `json:"groupName"`
		}
		err := b.get(ctx, b.root+path, &named)
		if rest.Lasting(err) {
			err = nil
		}
		return cmp.Or(named.Person, named.Group), err
	})
	return name
}
