package server_test

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/openclaw-go/openclaw/adapters/protocol"
)

// raw is a connection on which a test writes its own frames.
type raw struct {
	*gateway
	conn  *websocket.Conn
	nonce string
}

func (g *gateway) raw() raw {
	conn, _, err := websocket.Dial(g.ctx, "ws://"+g.address, nil) //nolint:bodyclose // the library closes it
	g.must(err)
	g.Cleanup(func() { _ = conn.CloseNow() })
	var first protocol.Frame
	g.must(wsjson.Read(g.ctx, conn, &first))
	challenge, _ := protocol.ChallengeEvent.From(first)
	return raw{g, conn, challenge.Nonce}
}

func (r raw) write(frame string) { r.must(r.conn.Write(r.ctx, websocket.MessageText, []byte(frame))) }

// read gives the next frame, or the code with which the connection was closed.
func (r raw) read() string {
	_, frame, err := r.conn.Read(r.ctx)
	if err != nil {
		return fmt.Sprintf("closed %d", websocket.CloseStatus(err))
	}
	return string(frame)
}

func (r raw) connect(params protocol.ConnectParams) string {
	encoded, err := json.Marshal(params)
	r.must(err)
	r.write(`{"type":"req","id":"c","method":"connect","params":` + string(encoded) + `}`)
	return r.read()
}

func owner() protocol.ConnectParams {
	return protocol.ConnectParams{MinProtocol: 3, MaxProtocol: 4, Auth: protocol.Auth{Token: token}, Client: protocol.ClientInfo{ID: "t", Mode: "ui", Platform: "Linux"}}
}

func (r raw) signIn() { r.has(r.connect(owner()), "hello-ok") }

func TestHandshake(t *testing.T) {
	g := start(t, "")
	public, private, err := ed25519.GenerateKey(nil)
	g.must(err)
	prove := func(p *protocol.ConnectParams, form, nonce string, at time.Time) {
		id, encode := fmt.Sprintf("%x", sha256.Sum256(public)), base64.RawURLEncoding.EncodeToString
		text := fmt.Sprintf(form, fmt.Sprintf("%s|t|ui|operator||%d|%s|%s", id, at.UnixMilli(), token, nonce))
		p.Device = &protocol.Device{ID: id, PublicKey: encode(public), Signature: encode(ed25519.Sign(private, []byte(text))), SignedAt: at.UnixMilli(), Nonce: nonce}
	}
	for _, c := range []struct {
		want   string
		change func(p *protocol.ConnectParams, nonce string)
	}{
		{"hello-ok", func(p *protocol.ConnectParams, nonce string) { prove(p, "v3|%s|linux|", nonce, time.Now()) }},
		{"hello-ok", func(p *protocol.ConnectParams, nonce string) { prove(p, "v2|%s", nonce, time.Now()) }},
		{protocol.BadDevice, func(p *protocol.ConnectParams, nonce string) { prove(p, "v3|%s|darwin|", nonce, time.Now()) }},
		{protocol.BadDevice, func(p *protocol.ConnectParams, _ string) { prove(p, "v2|%s", "another", time.Now()) }},
		{protocol.BadDevice, func(p *protocol.ConnectParams, nonce string) { prove(p, "v2|%s", nonce, time.Now().Add(-time.Hour)) }},
		{protocol.BadDevice, func(p *protocol.ConnectParams, _ string) { p.Device = &protocol.Device{} }},
		{protocol.Unauthorized, func(p *protocol.ConnectParams, _ string) { p.Auth = protocol.Auth{} }},
		{protocol.Unauthorized, func(p *protocol.ConnectParams, _ string) { p.Auth.Token += "x" }},
		{protocol.WrongProtocol, func(p *protocol.ConnectParams, _ string) { p.MaxProtocol = 3 }},
	} {
		r, params := g.raw(), owner()
		c.change(&params, r.nonce)
		if g.has(r.connect(params), c.want); c.want != "hello-ok" {
			g.same(r.read(), "closed 1008")
		}
	}

	early, large, known := g.raw(), g.raw(), g.raw()
	early.write(`{"type":"req","id":"1","method":"health","params":{}}`)
	g.same(early.read(), "closed 1008")
	large.write(`"` + strings.Repeat("x", 17<<10) + `"`)
	g.same(large.read(), "closed 1009")
	known.signIn()
	known.write(`{"type":"req","id":"1","method":"no.such"}`)
	g.same(known.read(), `{"type":"res","id":"1","ok":false,"error":{"code":"INVALID_REQUEST","message":"unknown method: no.such"}}`)
	known.write(`{"type":"req","id":"2","method":"chat.send","params":{"message":5}}`)
	g.has(known.read(), "invalid chat.send params")
}

func TestSizeOfAFrame(t *testing.T) {
	g := start(t, "")
	padded := func(size int) string {
		const frame = `{"type":"req","id":"1","method":"no.such"}`
		return frame + strings.Repeat(" ", size-len(frame))
	}
	r := g.raw()
	r.signIn()
	r.write(padded(25 << 20))
	g.has(r.read(), "unknown method")
	r.write(padded(40 << 20))
	_, _, err := r.conn.Read(g.ctx)
	g.has(err, "StatusMessageTooBig", "over the limit of 26214400 bytes")

	c := g.connect()
	c.has(refusal(c, protocol.ChatSend, protocol.SendParams{Attachments: []protocol.Upload{{Content: make([]byte, 19<<20)}}}), "over the limit of 26214400 bytes")
	c.same(c.turn("#still").Message.Text(), "re #still")
}

func TestEveryMethodSurvivesEmptyParams(t *testing.T) {
	c := start(t, "").connect()
	for _, method := range c.conn.Hello.Features.Methods {
		for _, params := range []json.RawMessage{nil, []byte(`{"limit":-1,"days":-1,"before":1,"after":99,"offset":-1}`)} {
			if _, err := c.conn.Request(c.ctx, method, params, true); strings.Contains(fmt.Sprint(err), "internal") || c.conn.Err() != nil {
				t.Errorf("%s %s: %v", method, params, err)
			}
		}
	}
}

func TestANewTokenSignsEveryoneOut(t *testing.T) {
	g := start(t, "")
	code := protocol.Auth{Code: call(g.connect(), protocol.SignInCode, protocol.None{}).Code}
	browser, err := g.dial(code)
	g.must(err)
	_, err = g.dial(code)
	g.has(err, "unauthorized")
	device := protocol.Auth{DeviceToken: browser.conn.Hello.Auth.DeviceToken}
	_, err = g.dial(device)
	g.must(err)

	unused := protocol.Auth{Code: call(browser, protocol.SignInCode, protocol.None{}).Code}

	g.must(g.Host.Reload(g.load(g.Host.Paths, `gateway: {auth: {password: "new"}}`)))
	<-browser.conn.Done()
	for _, old := range []protocol.Auth{device, unused, {Token: token}} {
		_, err = g.dial(old)
		g.has(err, "unauthorized")
	}
	_, err = g.dial(protocol.Auth{Password: "new"})
	g.must(err)
}

func TestAnAuthModeRefusesTheOtherCredential(t *testing.T) {
	for mode, other := range map[string]string{"token": "password", "password": "token"} {
		t.Run(mode, func(t *testing.T) {
			g := start(t, `gateway: {auth: {mode: "`+mode+`", token: "the-token", password: "the-password"}}`)
			for _, right := range []protocol.Auth{{Token: "the-" + mode}, {Password: "the-" + mode}} {
				_, err := g.dial(right)
				g.must(err)
			}
			_, err := g.dial(protocol.Auth{Token: "the-" + other, Password: "the-" + other})
			g.has(err, "unauthorized")
		})
	}
}

func TestSigningOutEndsOneBrowsersSignIn(t *testing.T) {
	g := start(t, "")
	with := func(auth protocol.Auth) *client {
		c, err := g.dial(auth)
		g.must(err)
		return c
	}
	leaving, staying := with(protocol.Auth{Code: g.SignInCode().Code}), with(protocol.Auth{Code: g.SignInCode().Code})
	device := leaving.conn.Hello.Auth.DeviceToken
	tab := with(protocol.Auth{DeviceToken: device})
	call(leaving, protocol.SignOut, protocol.None{})
	<-tab.conn.Done()
	for _, old := range []protocol.Auth{{DeviceToken: device}, {Token: device}} {
		_, err := g.dial(old)
		g.has(err, "unauthorized")
	}
	call(staying, protocol.Status, protocol.None{})
	with(protocol.Auth{DeviceToken: staying.conn.Hello.Auth.DeviceToken})
}

func TestOnlyTheRootLeadsToTheSocket(t *testing.T) {
	g := start(t, "")
	g.same(g.telegramWebhookAt("/bot"), "")
	g.must(g.Host.Reload(g.load(g.Host.Paths, ""))) // with the hooks off
	for _, path := range []string{"/bot", "/hooks/agent", "/v1/models"} {
		_, err := protocol.Dial(g.ctx, protocol.Options{URL: "ws://" + g.address + path, Auth: protocol.Auth{Token: token}})
		g.has(err, "101 but got")
	}
}

func TestAHooksTokenOpensOnlyTheHooks(t *testing.T) {
	g := start(t, allOn)
	_, err := g.dial(protocol.Auth{Token: hookToken, Password: hookToken, DeviceToken: hookToken, Code: hookToken})
	g.has(err, "unauthorized")
	g.has(g.http("GET", "/metrics", "", "Authorization", "Bearer "+hookToken), "401 ")
	g.has(g.http("POST", "/v1/chat/completions", streamed, "Authorization", "Bearer "+hookToken), "401 ")
}

func TestOriginAndHost(t *testing.T) {
	g := start(t, `gateway: {controlUi: {allowedOrigins: ["https://claw.example"]}}`)
	upgrade := []string{"Connection", "Upgrade", "Upgrade", "websocket", "Sec-WebSocket-Version", "13", "Sec-WebSocket-Key", "MDEyMzQ1Njc4OWFiY2RlZg=="}
	for _, c := range []struct {
		host, origin string
		want         int
	}{
		{g.address, "", 101}, {g.address, "http://" + g.address, 101}, {"localhost:9", "http://localhost:9", 101},
		{"claw.example", "https://claw.example", 101}, {g.address, "https://claw.example", 101},
		{g.address, "https://other.example", 403}, {g.address, "http://127.0.0.1:1", 403}, {g.address, "null", 403}, {g.address, "http://claw.example", 403},
		{"rebound.example", "http://rebound.example", 403}, {"rebound.example", "", 403},
	} {
		response := g.request(g.ctx, "GET", "/", "", append(upgrade, "Host", c.host, "Origin", c.origin)...)
		if g.must(response.Body.Close()); response.StatusCode != c.want {
			t.Errorf("%+v: got %d", c, response.StatusCode)
		}
	}
	g.same(g.http("GET", "/", ""), "200 the page")
	g.has(g.http("GET", "/", "", "Host", "rebound.example"), "403 ", "allowedOrigins")
	g.has(g.http("GET", "/metrics", "", "Host", "rebound.example"), "401 ")
	g.has(g.http("GET", "/metrics", "", "Host", "scraper.example", "Authorization", "Bearer "+token), "200 ")
	g.has(g.http("GET", "/healthz", "", "Host", "monitor.example"), "200 ")
}

func TestIdleStrangersMakeRoomForTheOwner(t *testing.T) {
	g := start(t, "")
	seated, oldest := g.connect(), g.raw()
	for range 512 {
		conn, err := net.Dial("tcp", g.address)
		g.must(err)
		defer conn.Close()
	}
	g.same(oldest.read(), "closed -1")
	call(seated, protocol.Status, protocol.None{})
	g.connect()
}
