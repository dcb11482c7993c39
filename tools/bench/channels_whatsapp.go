package main

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/adapters/channel/whatsapp"
	"github.com/openclaw-go/openclaw/adapters/configfile"
	"github.com/openclaw-go/openclaw/adapters/engine"
	"github.com/openclaw-go/openclaw/adapters/model/wire"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/projections/statestore"
	"github.com/openclaw-go/openclaw/tools/fakewhatsapp"
)

// whatsApp runs the engine and the adapter in this process, since the fake stands in for a library and no program can reach it.
// So there is no encryption, no key store, no tool and no session file, and only the turns are timed.
func (b *bench) whatsApp() column {
	s, server := b.site(b.self), fakewhatsapp.Linked()
	s.use("whatsapp", object{})
	driver := func(ctx context.Context, account *config.Account) (whatsapp.Client, error) {
		client, err := server.Driver(ctx, account)
		return observedClient{client, s}, err
	}

	output := value(os.Create(filepath.Join(s.home, "output")))
	defer output.Close()
	loaded := value(configfile.Load(configfile.Paths{Home: s.home, StateDir: s.path(""), Config: s.path("openclaw.json")}, s.env))
	log := value(eventlog.Open(s.path("log"), eventlog.Options{}))
	defer func() { must(log.Close()) }()
	must(statestore.Refresh(b.ctx, log))
	running := value(engine.Start(engine.Options{
		Log: log, Logger: slog.New(slog.NewTextHandler(output, nil)), Model: wire.New,
		Channel: func(account *config.Account) (channel.Channel, error) { return whatsapp.NewDevice(account, driver) },
	}, engine.Settings{Config: loaded.Config, Secrets: loaded.Secrets}))
	defer func() { must(running.Stop()) }()

	c := directChat{s, "WhatsApp", func(text string) {
		server.Push(fakewhatsapp.From(fakewhatsapp.AnaLID, &waE2E.Message{Conversation: &text}))
	}}
	return column{c.name, []figure{c.medianTurn(manyTurns, 0), c.largeTurns()}}
}

type observedClient struct {
	whatsapp.Client
	site *site
}

func (c observedClient) SendMessage(ctx context.Context, to types.JID, m *waE2E.Message, extra ...whatsmeow.SendRequestExtra) (whatsmeow.SendResponse, error) {
	c.site.seen(m.GetConversation() + m.GetExtendedTextMessage().GetText())
	return c.Client.SendMessage(ctx, to, m, extra...)
}
