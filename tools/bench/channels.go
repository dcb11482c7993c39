package main

import (
	"bytes"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/openclaw-go/openclaw/tools/ngircd"
)

const manyTurns, fewTurns = 40, 7

// directChat is one person's chat with a gateway that has no other channel.
type directChat struct {
	*site
	name string
	say  func(text string)
}

// use makes a channel the site's only one, open to anyone and with no previews.
func (s *site) use(channel string, account object) {
	account["dmPolicy"], account["allowFrom"], account["streaming"] = "open", []string{"*"}, object{"mode": "off"}
	s.config["channels"] = object{channel: account}
	s.writeConfig()
}

func (b *bench) channels() []column {
	open := func(name string, connect func(*site) func(string)) directChat {
		s := b.site(b.ours)
		return directChat{s, name, connect(s)}
	}
	chats := []directChat{
		open("Telegram", onTelegram), open("Discord", onDiscord), open("Slack", onSlack), open("Signal", onSignal),
		open("iMessage", onIMessage), open("LINE", onLINE), open("Google Chat", onGoogleChat),
	}
	timedOn := len(chats) // IRC, after these, has a pace and a short line
	if _, err := ngircd.Program(); err != nil {
		log.Printf("IRC is left out: %v", err)
	} else {
		server := value(ngircd.Start(value(os.MkdirTemp(b.dir, "")), ""))
		defer server.Stop()
		chats = append(chats, open("IRC", onIRC(server)))
	}

	columns := make([]column, len(chats))
	for n, c := range chats {
		columns[n] = column{c.name, []figure{ms("Start to receiving", c.startToReceiving())}}
	}
	atOnce(len(chats), func(n int) { columns[n].figures = append(columns[n].figures, chats[n].atRest()...) })
	for n, c := range chats {
		if n < timedOn {
			columns[n].figures = append(append(columns[n].figures, c.shortTurns(manyTurns, 0)...), c.largeTurns())
		} else {
			columns[n].figures = append(columns[n].figures, c.shortTurns(fewTurns, ircLineTime)...)
		}
		c.stop()
	}
	return append(columns, b.whatsApp())
}

// startToReceiving leaves the gateway running. One that does not poll Telegram prints that it is connected.
func (c directChat) startToReceiving() time.Duration {
	printed := value(fsnotify.NewWatcher())
	defer printed.Close()
	must(printed.Add(c.home))
	go func() {
		for range printed.Events {
			if output, _ := os.ReadFile(filepath.Join(c.home, "output")); bytes.Contains(output, []byte(" is connected")) { // it is not there at first
				note(c.polled)
			}
		}
	}()
	return median(3, func() time.Duration {
		c.end(syscall.SIGTERM)
		return c.start()
	})
}

// atRest leaves out the memory of the gateway's children, which stand in for a platform's program.
func (c directChat) atRest() []figure {
	idle := c.idle()
	status := value(os.ReadFile("/proc/" + strconv.Itoa(c.gateway.Process.Pid) + "/status"))
	return []figure{{"Idle RSS, MB", value(numberAfter(string(status), "VmRSS:")) / 1024}, idle[len(idle)-1]}
}

func (c directChat) turn(text string) time.Duration {
	return c.untilSeen(func(tag string) { c.say(text + " " + tag) })
}

// medianTurn waits before each turn, so that a platform's pace is not in its time.
func (c directChat) medianTurn(turns int, pace time.Duration) figure {
	return ms("Median turn", percentile(c.oneByOne(turns, func(int) time.Duration {
		c.pause(pace)
		return c.turn("What is on my list?")
	}), 50))
}

func (c directChat) shortTurns(turns int, pace time.Duration) []figure {
	var took figure
	cpu := c.cpuOf(func() { took = c.medianTurn(turns, pace) })
	return []figure{took, ms("CPU a turn", cpu/time.Duration(warmUp+turns))}
}

func (c directChat) largeTurns() figure {
	c.model.beginWith(func(say func(string)) { say(prose(20_000)) })
	return ms("3 KB in and 20 KB out", median(fewTurns, func() time.Duration {
		c.pause(50 * time.Millisecond)
		return c.turn(prose(3000))
	}))
}
