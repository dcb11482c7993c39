package server_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/openclaw-go/openclaw/adapters/control"
	"github.com/openclaw-go/openclaw/adapters/protocol"
	"github.com/openclaw-go/openclaw/domain/event"
	"github.com/openclaw-go/openclaw/projections/audit"
	"github.com/openclaw-go/openclaw/tools/fakemodel"
	"github.com/openclaw-go/openclaw/tools/faketelegram"
	"github.com/openclaw-go/openclaw/tools/world"
)

func (c *client) fate(text string, kind audit.FateKind) protocol.Arrival {
	c.Helper()
	return await(c, protocol.ActivityEvent, func(a protocol.Arrival) bool { return a.Text == text && a.Fate.Kind == kind })
}

func TestActivityAndPairing(t *testing.T) {
	c := start(t, "").connect()
	call(c, protocol.ActivitySubscribe, protocol.None{})
	c.telegram(world.Budi, "let me in")
	refused := c.fate("let me in", audit.Refused)
	c.same(refused.Fate.Rule.Name, event.NotPaired)
	c.same(call(c, protocol.Why, protocol.WhyParams{Seq: refused.Seq}).Message, refused)

	request := call(c, protocol.PairingList, protocol.None{}).Requests[0]
	c.has(refusal(c, protocol.PairingApprove, event.PairingApproved{Channel: "telegram", Code: "WRONG"}), "WRONG")
	call(c, protocol.PairingApprove, event.PairingApproved{Channel: "telegram", Code: request.Code})
	await(c, protocol.OverviewEvent, func(o protocol.OverviewChanged) bool { return o.What == "pairing" })
	release := c.halves("", "welcome")
	c.telegram(world.Budi, "thanks")
	c.fate("thanks", audit.Pending)
	release()
	session := c.fate("thanks", audit.Answered).SessionKey
	c.same(string(call(c, protocol.Route, control.RouteRequest{Channel: "telegram", Peer: "direct:5002"}).SessionKey), session)
	call(c, protocol.PairingRevoke, request.Person)
	c.same(call(c, protocol.PairingList, protocol.None{}), protocol.Pairing{})
	c.turn("/help")

	for want, filter := range map[string]protocol.ActivityParams{
		"/help,thanks,let me in": {}, "thanks,let me in": {Channel: "telegram"}, "let me in": {Fate: audit.Refused}, "thanks": {Text: "THANK"},
	} {
		var texts []string
		for filter.Limit = 1; len(texts) == 0 || filter.Before != 0; {
			page := call(c, protocol.ActivityList, filter)
			for _, item := range page.Items {
				texts = append(texts, item.Text)
			}
			filter.Before = page.Next
		}
		c.same(strings.Join(texts, ","), want)
	}
}

func TestWhyAndTheOutbox(t *testing.T) {
	c := start(t, "").connect()
	call(c, protocol.ActivitySubscribe, protocol.None{})
	c.model.Next(fakemodel.Calls("read", `{"path":"none"}`), fakemodel.Says("no file"))
	c.bot.Next("sendMessage", faketelegram.Refuse(403, "Forbidden: bot was blocked by the user"))
	c.telegram(world.Ana, "read it")
	arrival := c.fate("read it", audit.Failed)

	story := call(c, protocol.Why, protocol.WhyParams{Seq: c.transcript("main")[1].Seq})
	var bars []string
	for _, span := range story.Spans {
		bars = append(bars, fmt.Sprint(span.Topic, " ", span.Failed, " ", arrival.At <= span.Start && span.Start <= span.End))
	}
	c.same(bars, []string{"queue false true", "model false true", "tool true true", "model false true", "send true true"})
	for i, span := range []protocol.Span{story.Spans[1], story.Spans[3]} {
		sent := c.model.Requests()[i].Body
		c.same(call(c, protocol.WhyPrompt, protocol.PromptParams{Seq: span.Seq}), protocol.Prompt{Model: "fake/one", Body: string(sent), SHA256: fmt.Sprintf("%x", sha256.Sum256(sent)), Exact: true})
	}
	c.has(refusal(c, protocol.Why, protocol.WhyParams{Seq: 1 << 30}), "no event")

	item := call(c, protocol.OutboxList, protocol.None{}).Items[0]
	c.has(item.Error, "blocked")
	call(c, protocol.OutboxRetry, protocol.ChunkParams{ID: item.ID})
	c.fate("read it", audit.Answered)
	action := protocol.ActionParams{Channel: "telegram", Action: "send"}
	action.Params.To, action.Params.Message = "5001", "lost"
	c.bot.Next("sendMessage", faketelegram.Refuse(403, "Forbidden: bot was blocked by the user"))
	c.has(refusal(c, protocol.Action, action), "not sent")
	call(c, protocol.OutboxDrop, protocol.ChunkParams{ID: call(c, protocol.OutboxList, protocol.None{}).Items[0].ID})
	c.same(call(c, protocol.OutboxList, protocol.None{}), protocol.Outbox{})
	c.same(world.Texts(c.bot.Messages(world.Ana)), []string{"no file"})

	used := call(c, protocol.UsageSummary, protocol.UsageParams{Days: 3})
	c.same(fmt.Sprint(len(used.Days), used.Days[1].Calls+used.Days[2].Calls, used.Total.Output, used.Total.Cost, used.Models[0].Name), "3 2 20 0.02fake/one")
	c.has(c.http("GET", "/metrics", ""), "openclaw_run_seconds_count 1", "openclaw_queue_wait_seconds_count 1", `openclaw_sends_total{result="sent"} 1`)
	c.same(call(c, protocol.Health, protocol.None{}).Channels["telegram"].Accounts["default"].Connected, true)
}

func TestARepeatedActionIsSentOnce(t *testing.T) {
	g := start(t, "")
	c := g.connect()
	g.telegram(world.Ana, "#hello")
	await(c, protocol.ChatEvent, func(e protocol.Chat) bool { return e.State == protocol.Final })
	send := func(key string) protocol.ActionDone {
		action := protocol.ActionParams{Channel: "telegram", Action: "send", IdempotencyKey: key}
		action.Params.To, action.Params.Message = "5001", "key "+key
		return call(g.connect(), protocol.Action, action)
	}
	g.same(send("a"), send("a"))
	for _, key := range []string{"b", "", "", "a"} {
		send(key)
	}
	g.same(world.Texts(g.bot.Messages(world.Ana)), []string{"re #hello", "key a", "key b", "key", "key"})
}

func TestSearchExportAndErase(t *testing.T) {
	c := start(t, "").connect()
	c.turn(strings.Repeat("é ", 200) + "the <b>Secret</b> #plan")
	found := call(c, protocol.SessionsSearch, protocol.SearchParams{Text: "secret"})
	c.has(found, mainKey, "…", "Secret</b> #plan")
	c.same(call(c, protocol.SessionsSearch, protocol.SearchParams{Text: "secret", SessionKey: "other"}), protocol.Found{})
	for format, want := range map[string]string{"jsonl": `"kind":"message.received"`, "md": "Secret", "html": "&lt;b&gt;Secret"} {
		file := call(c, protocol.SessionsExport, protocol.ExportParams{Key: "main", Format: format})
		c.same(file.FileName, "agent-main-main."+format)
		c.has(file.Content, want)
	}

	held := c.transcript("main")[1].Seq
	planned := call(c, protocol.SessionsErase, protocol.EraseParams{Key: "main", DryRun: true})
	c.same(len(c.transcript("main")), 2)
	c.same(call(c, protocol.SessionsErase, protocol.EraseParams{Key: "main"}).Events, planned.Events)
	await(c, protocol.ErasedEvent, func(protocol.None) bool { return true })
	c.same(call(c.connect(), protocol.TranscriptFollow, protocol.PageParams{SessionKey: "main", After: held}).Anew, true)
	c.same(call(c, protocol.SessionsSearch, protocol.SearchParams{Text: "#plan"}), protocol.Found{})
	c.same(call(c, protocol.ActivityList, protocol.ActivityParams{}).Items[0].Erased, true)
	c.same(strings.Contains(fmt.Sprint(lines(c.transcript("main"))), "#plan"), false)
	c.same(c.turn("#again").Message.Text(), "re #again")
	c.same(call(c, protocol.TranscriptFollow, protocol.PageParams{SessionKey: "main", After: c.transcript("main")[0].Seq}).Anew, false)
}

func TestModelsAndAccountsHaveTheirNames(t *testing.T) {
	g := start(t, "")
	c := g.connect()
	var names []string
	for _, model := range call(c, protocol.ModelsList, protocol.None{}).Models {
		names = append(names, model.Name)
	}
	g.same(names, []string{"one", "The second"})
	g.same(call(c, protocol.ChannelsStatus, protocol.None{}).ChannelAccounts["telegram"][0].Name, "Front desk")
}
