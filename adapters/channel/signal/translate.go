package signal

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/domain/chat"
)

// envelope leaves out receipts, typing, stories and what our other devices send.
type envelope struct {
	SourceNumber, SourceUUID, SourceName string
	Timestamp                            int64
	DataMessage                          *dataMessage
	EditMessage                          *struct {
		TargetSentTimestamp int64
		DataMessage         *dataMessage
	}
}

type dataMessage struct {
	Message     string
	Mentions    []mention
	GroupInfo   *struct{ GroupID, GroupName string }
	Sticker     *struct{}
	Attachments []struct {
		ID, ContentType, Filename string
		Size                      int64
	}
	Quote *struct {
		ID                             int64
		AuthorNumber, AuthorUUID, Text string
		Mentions                       []mention
	}
}

// mention counts in UTF-16 units.
type mention struct {
	Number, UUID  string
	Start, Length int
}

// translate says false for what has nothing to read, such as a reaction or a change to a group.
func (l *line) translate(e envelope) (out chat.Message, said bool) {
	sender, data := l.person(e.SourceNumber, e.SourceUUID), e.DataMessage
	if edit := e.EditMessage; edit != nil {
		data, out.ReplyTo = edit.DataMessage, &chat.Quote{ID: l.messageID(edit.TargetSentTimestamp, sender.ID), Sender: sender}
	}
	if data == nil || sender.ID == "" {
		return out, false
	}
	sender.Name = e.SourceName
	out.ID, out.Sender, out.Self, out.SentAt = l.messageID(e.Timestamp, sender.ID), sender, l.number, e.Timestamp

	peer := sender.ID
	out.Place = chat.Place{Address: chat.Address{Channel: l.account.Channel, Account: l.account.ID, Chat: peer}, Peer: chat.Peer{Kind: chat.Direct, ID: peer}}
	if group := data.GroupInfo; group != nil {
		out.Place.Address.Chat, out.Place.Peer, out.Place.Title = "group:"+group.GroupID, chat.Peer{Kind: chat.Group, ID: group.GroupID}, group.GroupName
	}

	out.Text = channel.BareCommand(l.spell(data.Message, data.Mentions), "@"+l.number)
	out.Mentioned = slices.ContainsFunc(data.Mentions, func(m mention) bool { return l.person(m.Number, m.UUID).ID == l.number })
	if data.Sticker != nil && out.Text == "" {
		out.Text = "[sticker]"
	}
	if quote := data.Quote; quote != nil {
		author := l.person(quote.AuthorNumber, quote.AuthorUUID)
		out.ReplyTo = &chat.Quote{ID: l.messageID(quote.ID, author.ID), Sender: author, Text: l.spell(quote.Text, quote.Mentions)}
	}
	for _, file := range data.Attachments {
		attachment := chat.Attachment{Kind: chat.KindOf(file.ContentType), Name: file.Filename, MIME: file.ContentType, Size: file.Size, Ref: file.ID}
		if !l.includesAttachments() {
			attachment.Missing = l.account.Key("includeAttachments") + " is off"
		}
		out.Attachments = append(out.Attachments, attachment)
	}
	return out, out.Text != "" || out.Attachments != nil
}

// person knows us by either id.
func (l *line) person(number, uuid string) chat.Sender {
	number, uuid = senderID(number), senderID(uuid)
	if number == l.number || uuid != "" && uuid == l.uuid {
		return channel.Numbered(l.number, "")
	}
	return channel.Numbered(number, uuid)
}

// spell writes each mention in place of the character that stands for it. The ranges are the sender's, and may be wrong.
func (l *line) spell(text string, mentions []mention) string {
	units, done := utf16.Encode([]rune(text)), 0
	var out strings.Builder
	for _, m := range slices.SortedFunc(slices.Values(mentions), func(a, b mention) int { return cmp.Compare(a.Start, b.Start) }) {
		if m.Start >= done && m.Length >= 0 && m.Length <= len(units)-m.Start {
			out.WriteString(string(utf16.Decode(units[done:m.Start])) + "@" + recipient(l.person(m.Number, m.UUID).ID))
			done = m.Start + m.Length
		}
	}
	return out.String() + string(utf16.Decode(units[done:]))
}
