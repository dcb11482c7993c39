package whatsapp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/types/events"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/platform"
)

const titleTimeout = 5 * time.Second

// translate says false for what is not said to us: statuses, broadcasts, the owner's words to others, and what has nothing to read.
func (s *session) translate(ctx context.Context, event *events.Message) (out chat.Message, heard bool) {
	info, said := event.Info, contentOf(event.Message)
	inGroup := info.Chat.Server == types.GroupServer
	switch {
	case said.text == "" && said.media == nil:
		return out, false
	case !inGroup && info.Chat.Server != types.DefaultUserServer && info.Chat.Server != types.HiddenUserServer:
		return out, false
	case info.IsFromMe && (!s.isUs(info.Chat) || !*cmp.Or(s.account.SelfChatMode, new(true))):
		return out, false
	}

	out = chat.Message{ID: info.ID, Sender: s.person(ctx, info.Sender, info.SenderAlt), Self: self, SentAt: info.Timestamp.UnixMilli(), Text: said.text}
	out.Sender.Name = info.PushName
	out.Place.Peer = chat.Peer{Kind: chat.Direct, ID: out.Sender.ID}
	if inGroup {
		out.ID = authored(info.ID, info.Sender)
		out.Place.Peer, out.Place.Title = chat.Peer{Kind: chat.Group, ID: idOf(info.Chat)}, s.title(ctx, info.Chat)
	}
	out.Place.Address = chat.Address{Channel: s.account.Channel, Account: s.account.ID, Chat: out.Place.Peer.ID}
	if info.IsFromMe && isOurs(info.ID) {
		out.Sender.ID = self
	}

	for _, mentioned := range said.about.GetMentionedJID() {
		if jid, _ := types.ParseJID(mentioned); s.isUs(jid) && !s.personal() {
			out.Text, out.Mentioned = channel.BareCommand(out.Text, "@"+jid.User), true
		}
	}
	if said.about.GetIsForwarded() {
		out.ForwardedFrom = "unknown"
	}
	out.ReplyTo = s.quoted(ctx, said.about, inGroup)
	if said.media != nil {
		out.Attachments = []chat.Attachment{{
			Kind: said.kind, Name: said.name, MIME: strings.Split(said.media.GetMimetype(), ";")[0],
			Size: int64(min(said.media.GetFileLength(), 1<<62)), Ref: s.seal(said.media),
		}}
	}
	return out, true
}

func (s *session) isUs(jid types.JID) bool {
	return jid.User != "" && (jid.ToNonAD() == s.phone || jid.ToNonAD() == s.lid)
}

// personal reports whether the number is the owner's own, so that a mention of it or a reply to it is meant for them.
func (s *session) personal() bool {
	return *cmp.Or(s.account.SelfChatMode, new(slices.ContainsFunc(s.account.AllowFrom, func(entry config.ID) bool {
		id, _ := platform.Of(s.account.Channel).SenderID(string(entry))
		return id == idOf(s.phone)
	})))
}

// person takes the two addresses in either order, as WhatsApp gives them.
func (s *session) person(ctx context.Context, lid, phone types.JID) chat.Sender {
	if lid.Server == types.DefaultUserServer {
		lid, phone = phone, lid
	}
	switch {
	case s.isUs(lid):
		phone = s.phone
	case phone.IsEmpty() && lid.Server == types.HiddenUserServer:
		phone = s.client.PhoneOf(ctx, lid.ToNonAD())
	}
	return channel.Numbered(idOf(phone), idOf(lid))
}

func (s *session) quoted(ctx context.Context, about *waE2E.ContextInfo, inGroup bool) *chat.Quote {
	if about.GetStanzaID() == "" {
		return nil
	}
	author, _ := types.ParseJID(about.GetParticipant())
	said := contentOf(about.GetQuotedMessage())
	quote := &chat.Quote{ID: about.GetStanzaID(), Sender: s.person(ctx, author, types.EmptyJID), Text: said.text}
	if said.text == "" && said.media != nil {
		quote.Text = "[" + string(said.kind) + "]"
	}
	if s.isUs(author) && isOurs(quote.ID) {
		quote.Sender.ID = self
	} else if inGroup {
		quote.ID = authored(quote.ID, author)
	}
	return quote
}

// title is empty if WhatsApp does not give it soon.
func (s *session) title(ctx context.Context, group types.JID) (title string) {
	if known, found := s.titles.Load(group); found {
		return known.(string)
	}
	ctx, cancel := context.WithTimeout(ctx, titleTimeout)
	defer cancel()
	if info, err := s.client.GetGroupInfo(ctx, group); err == nil {
		title = info.Name
	}
	s.titles.Store(group, title)
	return title
}

// content is what a message of any type says.
type content struct {
	text  string
	about *waE2E.ContextInfo
	media media
	kind  chat.MediaKind
	name  string
}

func contentOf(m *waE2E.Message) content {
	file := func(media media, kind chat.MediaKind, caption, name string) content {
		return content{caption, media.GetContextInfo(), media, kind, name}
	}
	video := cmp.Or(m.GetVideoMessage(), m.GetPtvMessage())
	switch poll := cmp.Or(m.GetPollCreationMessage(), m.GetPollCreationMessageV2(), m.GetPollCreationMessageV3()); {
	case m.GetExtendedTextMessage() != nil:
		return content{text: m.ExtendedTextMessage.GetText(), about: m.ExtendedTextMessage.GetContextInfo()}
	case m.GetImageMessage() != nil:
		return file(m.ImageMessage, chat.Image, m.ImageMessage.GetCaption(), "")
	case video != nil:
		return file(video, chat.Video, video.GetCaption(), "")
	case m.GetAudioMessage().GetPTT():
		return file(m.AudioMessage, chat.Voice, "", "")
	case m.GetAudioMessage() != nil:
		return file(m.AudioMessage, chat.Audio, "", "")
	case m.GetDocumentMessage() != nil:
		return file(m.DocumentMessage, chat.Document, m.DocumentMessage.GetCaption(), m.DocumentMessage.GetFileName())
	case m.GetStickerMessage() != nil:
		return content{text: "[sticker]", about: m.StickerMessage.GetContextInfo()}
	case m.GetLocationMessage() != nil:
		at := m.LocationMessage
		place := fmt.Sprintf("%s %s %.6f, %.6f", at.GetName(), at.GetAddress(), at.GetDegreesLatitude(), at.GetDegreesLongitude())
		return content{text: "[location: " + strings.Join(strings.Fields(place), " ") + "]", about: at.GetContextInfo()}
	case m.GetContactMessage() != nil:
		return content{text: "[contact: " + m.ContactMessage.GetDisplayName() + "]", about: m.ContactMessage.GetContextInfo()}
	case poll != nil:
		parts := []string{poll.GetName()}
		for _, option := range poll.GetOptions() {
			parts = append(parts, option.GetOptionName())
		}
		return content{text: "[poll: " + strings.Join(parts, " / ") + "]", about: poll.GetContextInfo()}
	default:
		return content{text: m.GetConversation()}
	}
}
