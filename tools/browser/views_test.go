package browser

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/openclaw-go/openclaw/tools/fakemodel"
	"github.com/openclaw-go/openclaw/tools/faketelegram"
	"github.com/openclaw-go/openclaw/tools/world"
)

func TestWhyShowsTheWaterfallAndTheExactPrompt(t *testing.T) {
	p := signedIn(t, oneSession)
	p.Write("workspace/list.txt", "milk")
	p.Model.Next(fakemodel.Calls("read", `{"path":"list.txt"}`))
	release := p.HoldModel(world.Parrot)
	p.Say(world.Ana, "#list")
	p.Request(2)
	p.click(".user .why-link")
	p.has(".waterfall [data-lasting]", "fake/one")
	release()
	p.has(".verdict", "Answered", "allowFrom")
	p.shows(".waterfall li:not([data-topic=queue]) strong", "Arrived", "Model", "Tool", "Model", "Send", "Delivered")

	p.click(".prompt summary", "Call 2")
	p.has(".proof", "Exact")
	p.click(".turn summary", "Raw")
	p.shows(".turn pre", string(p.Request(2).Body))

	p.press(kb.Escape)
	p.hasNo("dialog")
	p.click(".assistant .why-link")
	p.has(".summary blockquote", "#list")
}

func TestActivityIsLiveAndFiltered(t *testing.T) {
	const rows = ".arrivals :is(.excerpt, .pill)"
	p := signedIn(t)
	p.visit("Activity")
	p.has(".empty", "Nothing has arrived")
	p.Say(world.Ana, "#apples")
	p.shows(rows, "#apples", "Answered")
	p.Say(world.Budi, "#pears")
	p.shows(rows, "#pears", "Refused", "#apples", "Answered")

	p.choose("fate", "answered")
	p.shows(rows, "#apples", "Answered")
	p.Say(world.Budi, "#plums")
	p.Say(world.Ana, "#figs")
	p.shows(rows, "#figs", "Answered", "#apples", "Answered")
	p.choose("fate", "refused")
	p.click("input")
	p.press("PEAR")
	p.shows(rows, "#pears", "Refused")

	p.click(".arrivals a")
	p.has(".verdict", "Refused", "Decided by", "dmPolicy")
	p.press(kb.Escape)
	p.choose("channel", "webchat")
	p.has(".empty", "No message matches")
}

func TestAPairingIsApprovedAndRevoked(t *testing.T) {
	p := signedIn(t)
	told := p.Ask(world.Budi, "#knock")
	p.has("nav .count", "1")
	p.visit("Overview")
	p.has(".entries li", "Telegram", "Connected")
	p.has(".decisions li", "Person5002")
	p.Has(told, eval[string](p, `document.querySelector(".decisions code").textContent`))
	p.click("button", "Approve")
	p.hasNo(".decisions .card, nav .count")
	p.Messages(world.Budi, 2)
	p.Same(p.Ask(world.Budi, "#in"), "re #in")

	p.click("button", "Revoke")
	p.click("dialog button", "Revoke")
	p.has(".empty", "Nobody is paired")
	p.Has(p.Ask(world.Budi, "#out"), "pairing code")
}

func TestTheOutboxUsageAndRoutes(t *testing.T) {
	p := signedIn(t)
	blocked := faketelegram.Refuse(http.StatusForbidden, "Forbidden: bot was blocked by the user")
	p.Bot.Next("sendMessage", blocked, blocked)
	p.visit("Overview")
	p.Say(world.Ana, "#kept")
	p.has(".entries li", "re #kept", "Failed")
	p.Say(world.Ana, "#dropped")
	p.has(".entries li", "re #dropped", "Failed")
	p.click("button", "Retry")
	p.hasNo(".entries li", "re #kept")
	p.click("button", "Drop")
	p.click("dialog button", "Drop")
	p.has("p", "Nothing is waiting")
	p.Expect(world.Ana, "re #kept")

	p.choose("period", "7")
	p.until(`document.querySelectorAll(".chart g").length === 7`)
	p.has(".legend", "2 calls")

	p.choose("kind", "group")
	p.click("input[name=channel]")
	p.press("telegram", kb.Tab, kb.Tab, "-7", kb.Enter)
	p.has(".route", "agent:main:telegram:group:-7")
}

func TestSessionsAreSearchedExportedResetAndErased(t *testing.T) {
	p := signedIn(t)
	p.send("#marzipan")
	p.shows(said, "#marzipan", "re #marzipan")
	p.visit("Sessions")

	folder := p.allowDownloads()
	p.click(".menu summary")
	p.click(".menu button", "Markdown")
	var saved []string
	p.Eventually("the export", func() bool { saved, _ = filepath.Glob(filepath.Join(p.Path(folder), "*.md")); return saved != nil })
	p.Has(p.Read(filepath.Join(folder, filepath.Base(saved[0]))), `re \#marzipan`)

	p.click(`[aria-label^="Reset"]`)
	p.click("dialog button", "Reset")
	p.has(".toast", "A new history")
	p.click(`[aria-label^="Erase"]`)
	p.click("dialog button", "Cancel")
	p.click("input")
	p.press("main")
	p.has(".sessions li", "Main session")
	p.press(kb.Backspace, kb.Backspace, "rzipan")
	p.shows(".matches mark", "marzipan", "marzipan")
	p.hasNo(".sessions li")

	p.visit("Chat")
	p.has(".messages .divider", "A new history")
	p.visit("Sessions")
	p.click(`[aria-label^="Erase"]`)
	p.click("dialog button", "Erase for good")
	p.has(".toast", "Erased")
	p.visit("Chat")
	p.has(".welcome")
}

func TestAnErasureFromTheCommandLineClearsTheScreen(t *testing.T) {
	p := signedIn(t)
	p.send("#marzipan")
	p.shows(said, "#marzipan", "re #marzipan")
	p.click(".user .why-link")
	p.click(".prompt summary")
	p.click(".turn summary", "Raw")
	p.has(".turn pre", "marzipan")
	p.CLI("erase", "--session", "agent:main:main", "--yes")
	p.hasNo("body", "marzipan")
}

func TestABarShowsWhileTheGatewayIsAsked(t *testing.T) {
	p := signedIn(t, oneSession)
	p.Ask(world.Ana, "#one")
	release := p.HoldModel(world.Parrot)
	eval[bool](p, `import("./lib/gateway.js").then((gateway) => Boolean(gateway.call("sessions.compact", { key: "main" })))`)
	p.Request(2)
	p.until(`document.getElementById("waiting").checkVisibility({ opacityProperty: true })`)
	release()
	p.until(`!document.getElementById("waiting").checkVisibility()`)
}
