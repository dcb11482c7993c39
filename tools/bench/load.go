package main

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/openclaw-go/openclaw/tools/faketelegram"
)

// A message ends in a tag of its own, and the model ends its answer with the same. So a turn is over when the tag is sent.
const tagMark = "tag:"

// firstChat lies past the people of any generated log.
const firstChat = 10_000_000

var tags atomic.Int64

// newTag has a fixed width, so that later tags sort later.
func newTag() string { return fmt.Sprintf("%s%09d", tagMark, tags.Add(1)) }

func newestTag(text string) (tag string) {
	const width = len(tagMark) + 9
	for {
		at := strings.Index(text, tagMark+"0")
		if at < 0 || len(text) < at+width {
			return tag
		}
		tag, text = max(tag, text[at:at+width]), text[at+width:]
	}
}

func prose(bytes int) string {
	const paragraph = "The train leaves at nine, so **bring** the tickets and the list. We can talk about the garden on the way there.\n\n"
	return strings.Repeat(paragraph, bytes/len(paragraph))
}

// observe wakes only the turn that a call ends. Waiting on the fake itself would wake every turn at every call.
func (s *site) observe(call faketelegram.Call) faketelegram.Fault {
	if call.Method == "getUpdates" {
		note(s.polled)
	}
	s.seen(call.Params["text"])
	return faketelegram.Fault{}
}

func (s *site) seen(text string) {
	if answered, awaited := s.awaited.Load(newestTag(text)); awaited {
		note(answered.(chan time.Time))
	}
}

// note keeps the first time.
func note(signal chan<- time.Time) {
	select {
	case signal <- time.Now():
	default:
	}
}

// untilSeen is the time from sending a new tag to seeing it again.
func (s *site) untilSeen(send func(tag string)) time.Duration {
	tag, answered := newTag(), make(chan time.Time, 1)
	s.awaited.Store(tag, answered)
	defer s.awaited.Delete(tag)
	began := time.Now()
	send(tag)
	return s.await(answered, "a reply").Sub(began)
}

func (s *site) ask(chat int64, text string) time.Duration {
	return s.untilSeen(func(tag string) { s.bot.Say(faketelegram.Direct(chat), chat, text+" "+tag) })
}

func (s *site) hello(chat int64) time.Duration { return s.ask(chat, "What is on my list?") }

const warmUp = 10

// oneByOne times turns that do not overlap, after a few to warm up.
func (s *site) oneByOne(turns int, turn func(n int) time.Duration) (took []time.Duration) {
	const gap = 15 * time.Millisecond
	for n := range warmUp + turns {
		took = append(took, turn(n))
		s.pause(gap)
	}
	return took[warmUp:]
}

// atOnce runs so many goroutines to their end.
func atOnce(count int, work func(n int)) {
	var all sync.WaitGroup
	failures := make([]error, count)
	for n := range count {
		all.Go(func() { failures[n] = attempt(func() { work(n) }) })
	}
	all.Wait()
	for _, err := range failures {
		must(err)
	}
}

// inTurn measures each site once a round, and returns each one's times.
func inTurn(sites []*site, rounds int, measure func(s *site, round int) time.Duration) [][]time.Duration {
	took := make([][]time.Duration, len(sites))
	for round := range rounds {
		for i, s := range sites {
			took[i] = append(took[i], measure(s, round))
		}
	}
	return took
}

func (s *site) idle() []figure {
	const window = 2 * time.Second
	s.settle()
	before := s.cpu()
	s.pause(window)
	return []figure{s.memory("Idle RSS", "VmRSS"), s.memory("Idle anonymous memory", "RssAnon"), {"Idle CPU, % of a core", 100 * (s.cpu() - before).Seconds() / window.Seconds()}}
}

// rested is the memory that is still held a while after some work.
func (s *site) rested() figure {
	s.pause(7 * time.Second)
	return s.memory("RSS 7 s later", "VmRSS")
}

// latencies times lone turns. A gateway rests for 100 ms before each, which leaves its caches as cold as people do.
func latencies(sites ...*site) (figures [][]figure) {
	const chats, rest = 10, 100 * time.Millisecond
	for _, took := range inTurn(sites, warmUp+sites[0].samples(100, 30), func(s *site, round int) time.Duration {
		s.pause(rest / time.Duration(len(sites)))
		return s.hello(int64(firstChat + round%chats))
	}) {
		figures = append(figures, []figure{ms("Median turn", percentile(took[warmUp:], 50)), ms("95th percentile", percentile(took[warmUp:], 95))})
	}
	return figures
}

// samples is fewer for the original, which takes seconds over each.
func (s *site) samples(usual, few int) int {
	if s.slow {
		return few
	}
	return usual
}

// burst has so many chats each write again as soon as it is answered, and counts their turns.
func (s *site) burst(chats int) (turns int64, took time.Duration) {
	const turnsEach, longest = 20, 20 * time.Second
	var begun, done atomic.Int64
	began := time.Now()
	atOnce(chats, func(n int) {
		for begun.Add(1) <= int64(chats*turnsEach) && time.Since(began) < longest {
			s.hello(int64(2*firstChat + n))
			done.Add(1)
		}
	})
	return done.Load(), time.Since(began)
}

func (s *site) load(chats int) (figures []figure, count float64) {
	var turns int64
	var took time.Duration
	cpu := s.cpuOf(func() { turns, took = s.burst(chats) })
	return []figure{
		{fmt.Sprintf("Turns a second, %d chats", chats), float64(turns) / took.Seconds()}, ms("CPU a turn", cpu/time.Duration(turns)),
		s.memory("Peak RSS", "VmHWM"),
	}, float64(turns)
}
