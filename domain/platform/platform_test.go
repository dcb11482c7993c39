package platform

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/internal/vectors"
)

func TestSettingsVectors(t *testing.T) { vectors.Run(t, vectors.Chunking, checkSettings, "settings") }

func checkSettings(t *testing.T, v vectors.Case) {
	in := vectors.Decode[struct {
		Channel, AccountID string
		ChannelDefault     int
	}](t, v.Input)
	want := vectors.Decode[struct {
		Limit int
		Mode  config.ChunkMode
	}](t, v.Want)
	// The loader moves a flat chunkMode under streaming; here the test does.
	type flat struct {
		ChunkMode config.ChunkMode
		Accounts  map[string]struct{ ChunkMode config.ChunkMode }
	}
	cfg, written := vectors.Decode[config.Config](t, v.Config), vectors.Decode[struct{ Channels map[string]flat }](t, v.Config)
	for name, channel := range cfg.Channels {
		channel.Streaming.ChunkMode = cmp.Or(channel.Streaming.ChunkMode, written.Channels[name].ChunkMode)
		for id, account := range channel.Accounts {
			account.Streaming.ChunkMode = cmp.Or(account.Streaming.ChunkMode, written.Channels[name].Accounts[id].ChunkMode)
			channel.Accounts[id] = account
		}
		cfg.Channels[name] = channel
	}
	// A case gives the channel's own default as an input, and knows no hard limit.
	profile := *Of(in.Channel)
	profile.TextLimit, profile.MaxText = cmp.Or(in.ChannelDefault, usualTextLimit), 0
	got := profile.Limits(cfg.Prepare().Account(profile.Name, config.AccountID(in.AccountID)))
	if got.Size != want.Limit || got.Paragraphs != (want.Mode == config.ChunkNewline) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestLimitsLeaveRoomForTheMark(t *testing.T) {
	for _, c := range []struct {
		channel   string
		set, want int
	}{
		{"telegram", 0, 4000}, {"telegram", 100, 100}, {"telegram", 9000, 4096 - MarkRoom}, {"telegram", -1, 4000},
		{"discord", 0, 2000 - MarkRoom}, {"irc", 0, 350 - MarkRoom}, {"signal", 4000, 2000 - MarkRoom}, {"imessage", 9000, 9000}, {"other", 0, 4000},
		{"slack", 0, 4000 - MarkRoom}, {"slack", 8000, 4000 - MarkRoom},
	} {
		account := &config.Account{ChannelSettings: config.ChannelSettings{TextChunkLimit: c.set}}
		if got := Of(c.channel).Limits(account).Size; got != c.want {
			t.Errorf("%s with %d: got %d, want %d", c.channel, c.set, got, c.want)
		}
	}
}

func TestAnAccountsSettingsBeatThePlatforms(t *testing.T) {
	plain, discord := &config.Account{}, Of("discord")
	set := &config.Account{ChannelSettings: config.ChannelSettings{
		MaxLinesPerMessage: 40, HistoryLimit: new(0),
		ReplyToMode: config.ReplyToFirst, ReplyToModeByChatType: map[string]config.ReplyToMode{"direct": config.ReplyToOff},
	}}
	got := fmt.Sprintln(discord.Limits(plain).Lines, discord.Limits(set).Lines, Of("irc").Limits(set).Lines,
		discord.HistoryLimit(plain), Of("slack").HistoryLimit(plain), discord.HistoryLimit(set),
		discord.ReplyMode(set, chat.Direct), discord.ReplyMode(set, chat.Channel))
	if want := "17 40 1 20 50 0 off first\n"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSenderID(t *testing.T) {
	const uuid = "123e4567-e89b-12d3-a456-426614174000"
	for _, c := range [][3]string{
		{"telegram", " TG: 111 ", "111"}, {"telegram", "@ana", ""}, {"telegram", "discord:111", ""},
		{"discord", "discord:user:5", "5"}, {"discord", "<@&5>", ""},
		{"slack", "<@u0ab>", "U0AB"}, {"slack", "ursula", ""}, {"slack", "C0AB", ""},
		{"whatsapp", "15550001:7@s.whatsapp.net", "+15550001"}, {"whatsapp", "whatsapp:+1 555-0001", "+15550001"},
		{"whatsapp", "99@lid", "99@lid"}, {"whatsapp", "1203@g.us", ""},
		{"signal", uuid, "uuid:" + uuid}, {"signal", "group:12", ""},
		{"imessage", "chat_id:12", ""}, {"irc", "Ana!a@Host", "ana!a@host"}, {"irc", "*!*@host", ""}, {"irc", "ana", ""},
		{"googlechat", "123", "users/123"}, {"googlechat", "ana@example.com", ""},
		{"line", "line:user:U0a", "U0a"}, {"other", "Ana", "ana"},
	} {
		p := Of(c[0])
		if got, ok := p.SenderID(c[1]); got != c[2] || ok != (got != "") {
			t.Errorf("%s %q: got %q, %v; want %q", c[0], c[1], got, ok, c[2])
		}
		if again, _ := p.SenderID(c[2]); again != c[2] {
			t.Errorf("%s: %q changes to %q", c[0], c[2], again)
		}
	}
	for _, p := range profiles {
		for _, entry := range []string{"", " ", "*", "accessGroup:ops"} {
			if id, ok := p.SenderID(entry); ok {
				t.Errorf("%s takes %q for the sender %q", p.Name, entry, id)
			}
		}
	}
}

func TestTarget(t *testing.T) {
	for _, c := range []struct {
		channel, to, address string // no address: refused
		kind                 chat.Kind
	}{
		{"telegram", "tg:123", "123", chat.Direct}, {"telegram", "-5:topic:0", "", ""}, {"telegram", "+15550001", "", ""}, {"telegram", "-5:x", "", ""},
		{"discord", "<@5>", "user:5", chat.Direct}, {"discord", "5", "channel:5", chat.Channel}, {"discord", "sms:+1555", "", ""},
		{"slack", "slack:user:u1", "user:U1", chat.Direct}, {"slack", "<#C1>", "channel:C1", chat.Channel}, {"slack", "#general", "", ""},
		{"whatsapp", "1 555 0001", "+15550001", chat.Direct}, {"whatsapp", "1203@g.us", "1203@g.us", chat.Group},
		{"signal", "signal:group:AbC=", "group:AbC=", chat.Group},
		{"imessage", "SMS:+1555", "sms:+1555", chat.Direct}, {"imessage", "chat_id:42", "chat_id:42", chat.Group},
		{"irc", "channel:go", "#go", chat.Group}, {"irc", "ana", "ana", chat.Direct}, {"irc", "ana!a@2001:db8::1", "ana", chat.Direct}, {"irc", "#go!", "#go!", chat.Group}, {"irc", "#a,#b", "", ""}, {"irc", "#a\r\nQUIT", "", ""},
		{"googlechat", "gchat:spaces/A", "spaces/A", chat.Group}, {"googlechat", "spaces/../x", "", ""},
		{"line", "line:room:R0a", "R0a", chat.Group}, {chat.Local, "me", "", ""},
	} {
		p := Of(c.channel)
		got, err := p.Target(c.to)
		if got.Address.Chat != c.address || got.Peer.Kind != c.kind || (err != nil) != (c.address == "") {
			t.Errorf("%s %q: got %+v, %v", c.channel, c.to, got, err)
		}
		if again, _ := p.Target(c.address); again.Address != got.Address || again.Peer != got.Peer {
			t.Errorf("%s: the address %q reads as %+v", c.channel, c.address, again)
		}
	}
}

func TestTelegramAnswersInTheSameThread(t *testing.T) {
	for where, want := range map[TelegramChat]string{
		{ID: -5, Group: true, Forum: true, Thread: 42}: "42",
		{ID: -5, Group: true, Forum: true}:             "1",
		{ID: -5, Group: true, Thread: 42}:              "",
		{ID: -5, Thread: 42}:                           "42",
	} {
		if got := TelegramPlace("work", where).Address; got != (chat.Address{Channel: "telegram", Account: "work", Chat: "-5", Thread: want}) {
			t.Errorf("%+v: got %+v", where, got)
		}
	}
}
