package contract_test

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"github.com/openclaw-go/openclaw/adapters/channel"
	"github.com/openclaw-go/openclaw/adapters/channel/irc"
	"github.com/openclaw-go/openclaw/domain/chat"
	"github.com/openclaw-go/openclaw/domain/chunk"
	"github.com/openclaw-go/openclaw/domain/config"
	"github.com/openclaw-go/openclaw/domain/markup"
	"github.com/openclaw-go/openclaw/tools/contract"
	"github.com/openclaw-go/openclaw/tools/ngircd"
	"github.com/openclaw-go/openclaw/tools/tcpproxy"
)

func TestIRC(t *testing.T) {
	t.Parallel()
	needNgircd(t)
	contract.Run(t, contract.Subject{
		Channel: "irc", MaxText: 350, Unit: chunk.Bytes, ShowsMarkup: true,
		Open: func(t *testing.T, _ string) contract.Platform { return openIRC(t) },
		Lacks: map[contract.Trait]string{
			contract.HeldAcks: "a line is written once, and nothing is acknowledged", contract.Redelivery: "a line is written once",
			contract.Threads: "a channel is flat", contract.FilesIn: "it carries only text", contract.FilesOut: "it carries only text",
			contract.RateLimits: "ngIRCd slows a client down, and refuses nothing", contract.NamedWaits: "no refusal names a wait",
			contract.SendsOnce: "a line takes no key, and there is no history",
		},
	})
}

func TestIRCSendsWithoutReceivingUnderASpareNick(t *testing.T) {
	t.Parallel()
	p := openIRC(t)
	account := &config.Account{Channel: "irc"}
	account.Host, account.Port, account.TLS, account.Nick, account.Password = "127.0.0.1", p.proxy.Port, new(false), "ana", ircPassword
	bot, err := irc.New(account)
	if err != nil {
		t.Fatal(err)
	}
	send := func(to, text string) error {
		_, err := bot.Send(t.Context(), channel.Outgoing{To: chat.Address{Chat: to}, Text: markup.Literal(text)})
		return err
	}
	long := strings.Repeat("語", 200)
	if err := send(ircRoom, long); err != nil {
		t.Fatal(err)
	}
	if got := p.Shown(contract.Group); len(got) != 2 || got[0].Text+got[1].Text != long || p.bot != "ana_" {
		t.Errorf("%s said %+v", p.bot, got)
	}
	if failure, _ := send("nobody", "hi").(*chat.SendError); failure == nil || failure.Fault != chat.Rejected { //nolint:errorlint // it must be one itself
		t.Errorf("a message for nobody gave %+v", failure)
	}
}

const (
	ircRoom          = "#room"
	ircPassword      = "right-server-pass"
	ircWrongPassword = "wrong-server-pass"
)

func needNgircd(t *testing.T) {
	if _, err := ngircd.Program(); err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

// ircPlatform is Ana's own connection to the server. The bot's goes through the proxy.
type ircPlatform struct {
	t     *testing.T
	proxy *tcpproxy.Proxy
	ana   net.Conn
	lines *bufio.Scanner
	bot   string // its nick, as the room last saw it
	shown map[contract.Where][]contract.Shown
}

func openIRC(t *testing.T) *ircPlatform {
	needNgircd(t)
	server, err := ngircd.Start(t.TempDir(), ircPassword)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	address := server.String()
	ana, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = ana.Close() })
	p := &ircPlatform{t: t, proxy: tcpproxy.New(t, address), ana: ana, lines: bufio.NewScanner(ana), shown: map[contract.Where][]contract.Shown{}}
	p.until("001", "PASS "+ircPassword, "NICK ana", "USER ana 0 * :Ana")
	p.until("366", "JOIN "+ircRoom)
	return p
}

// until writes lines, and takes note of what comes up to a reply.
func (p *ircPlatform) until(reply string, lines ...string) {
	_ = p.ana.SetDeadline(time.Now().Add(time.Minute))
	fmt.Fprint(p.ana, strings.Join(lines, "\r\n"), "\r\n")
	for p.lines.Scan() {
		switch m, _ := ircmsg.ParseLine(p.lines.Text()); m.Command {
		case reply:
			return
		case "JOIN":
			p.bot = m.Nick()
		case "NICK":
			p.bot = m.Params[0]
		case "PRIVMSG":
			where := contract.Direct
			if m.Params[0] == ircRoom {
				where = contract.Group
			}
			p.shown[where] = append(p.shown[where], contract.Shown{Text: m.Params[1], Pinged: strings.Contains(m.Params[1], "\x01")})
		}
	}
	p.t.Fatalf("Ana got no %s: %v", reply, p.lines.Err())
}

func (p *ircPlatform) catchUp() { p.until("PONG", "PING ana") }

func (*ircPlatform) Channel(account *config.Account) (channel.Channel, error) {
	return irc.New(account)
}

func (p *ircPlatform) login(nick, password string) contract.Settings {
	return contract.Settings{"host": "127.0.0.1", "port": p.proxy.Port, "tls": false, "nick": nick, "password": password, "channels": []string{ircRoom}}
}

func (p *ircPlatform) Account() contract.Settings    { return p.login("claw", ircPassword) }
func (p *ircPlatform) BadAccount() contract.Settings { return p.login("other", ircWrongPassword) }
func (*ircPlatform) Secrets() []string               { return []string{ircPassword, ircWrongPassword} }
func (*ircPlatform) Person() string                  { return "Ana!~ana@127.0.0.1" }

func (p *ircPlatform) Say(said contract.Said) error {
	p.catchUp()
	to := p.bot
	if said.Where == contract.Group {
		to = ircRoom
	}
	if said.Mention {
		said.Text = p.bot + ": " + said.Text
	}
	_, err := fmt.Fprintf(p.ana, "PRIVMSG %s :%s\r\n", to, said.Text)
	return err
}

func (p *ircPlatform) Shown(where contract.Where) []contract.Shown {
	p.catchUp()
	return p.shown[where]
}

func (p *ircPlatform) Inject(fault contract.Fault) {
	if fault == contract.CutSend {
		p.proxy.CutAfter("PRIVMSG")
	} else {
		p.proxy.Cut()
	}
}
