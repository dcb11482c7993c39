package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/openclaw-go/openclaw/eventlog"
	"github.com/openclaw-go/openclaw/tools/loggen"
)

// profiles has a column for each site. Their starts and lone turns alternate, so that the machine's moods fall on all alike.
func profiles(names []string, sites ...*site) (columns []column) {
	first := sites[0]
	for _, s := range sites {
		s.start()
		s.settle()
	}
	starts := inTurn(sites, first.samples(9, 3), func(s *site, _ int) time.Duration {
		s.hello(firstChat)
		s.stop()
		return s.start()
	})
	for i, s := range sites {
		columns = append(columns, column{names[i], append([]figure{ms("Start to first poll", percentile(starts[i], 50))}, s.idle()...)})
	}
	for i, took := range latencies(sites...) {
		columns[i].figures = append(columns[i].figures, took...)
	}
	for i, s := range sites {
		s.settle()
		before := s.disk()
		load, turns := s.load(50)
		columns[i].figures = append(append(columns[i].figures, load...), figure{diskRow, float64(s.disk()-before) / 1024 / turns}, s.rested())
	}
	kills := inTurn(sites, first.samples(15, 1), func(s *site, _ int) time.Duration { // after three, the original starts no channel
		s.burst(s.samples(10, 1)) // for the start to recover
		s.end(syscall.SIGKILL)
		return s.start()
	})
	for i, s := range sites {
		columns[i].figures = append(columns[i].figures, ms("Start after a kill", percentile(kills[i], 50)))
		s.stop()
	}
	return columns
}

const diskRow = "Disk a turn, KB"

func (b *bench) turn() []column {
	columns := profiles([]string{"Floor", "This gateway"}, b.site(b.floor), b.site(b.ours))
	if b.original != "" { // by itself, since it is never at rest
		columns = append(columns, profiles([]string{"OpenClaw"}, b.site(b.original))...)
	}
	return columns
}

func (b *bench) fsync() (columns []column) {
	for _, c := range []struct{ name, program, delay string }{
		{"This gateway", b.self, "0"}, {"With 5 ms more a sync", b.self, "5ms"}, {"Floor, with 5 ms more", b.floor, "5ms"},
	} {
		s := b.site(c.program)
		s.env = append(s.env, delayVariable+"="+c.delay)
		s.start()
		latency := latencies(s)[0]
		few, _ := s.load(50)
		many, _ := s.load(500)
		columns = append(columns, column{c.name, append(latency, few[0], many[0])})
		s.stop()
	}
	return columns
}

// size is a log that is generated, from people who each have a session.
type size struct {
	name                  string
	people, turns, events int
}

var (
	fewSessions  = size{name: "100 sessions", people: 100, turns: 1}
	manySessions = size{name: "10,000 sessions", people: 10_000, turns: 1}
	mostSessions = size{name: "100,000 sessions", people: 100_000, turns: 1}
	manyEvents   = size{name: "1 million events", people: 1000, events: 1_000_000}
	mostEvents   = size{name: "10 million events", people: 1000, events: 10_000_000}
)

func (b *bench) largeSizes() []size {
	if b.huge {
		return []size{manySessions, mostSessions, manyEvents, mostEvents}
	}
	return []size{manySessions, mostSessions, manyEvents}
}

// grownTo gives a stopped site with such a log and its session files. The tables of a run share it.
func (b *bench) grownTo(to size) *site {
	if b.grown[to.name] == nil {
		s := b.site(b.ours)
		log := value(eventlog.Open(s.path("log"), eventlog.Options{}))
		if to.events > 0 {
			must(errors.Join(loggen.Generate(b.ctx, log, to.events, to.people), log.Close()))
		} else {
			must(errors.Join(loggen.Crowd(b.ctx, log, to.people, to.turns), log.Close()))
		}
		s.cli("rebuild")
		b.grown[to.name] = s
	}
	return b.grown[to.name]
}

func (b *bench) growth() []column {
	names, sites := []string{"Empty"}, []*site{b.site(b.ours)}
	for _, size := range b.largeSizes() {
		names, sites = append(names, size.name), append(sites, b.grownTo(size))
	}
	columns := profiles(names, sites...)
	for i, c := range columns { // the compactions of a generated log swamp it
		columns[i].figures = slices.DeleteFunc(c.figures, func(f figure) bool { return f.name == diskRow })
	}
	return columns
}

// rewrite keeps up turns for long enough to meet several rewrites of sessions.json.
func (b *bench) rewrite() (columns []column) {
	const turns, gap = 400, 50 * time.Millisecond
	for _, size := range []size{fewSessions, manySessions, mostSessions} {
		s := b.grownTo(size)
		s.start()
		s.hello(firstChat)
		s.settle()
		var took []time.Duration
		var index fs.FileInfo
		versions := map[time.Time]bool{}
		began, cpu := time.Now(), s.cpu()
		for n := range turns {
			took = append(took, s.hello(int64(firstChat+n%10)))
			index = value(os.Stat(s.path("agents/main/sessions/sessions.json")))
			versions[index.ModTime()] = true
			s.pause(gap)
		}
		columns = append(columns, column{size.name, []figure{
			{"`sessions.json`, MB", float64(index.Size()) / (1 << 20)}, {"Rewrites", float64(len(versions) - 1)},
			ms("Median turn", percentile(took, 50)), ms("99th percentile", percentile(took, 99)), ms("Longest", percentile(took, 100)),
			{"CPU, % of a core", 100 * (s.cpu() - cpu).Seconds() / time.Since(began).Seconds()},
		}})
		s.stop()
	}
	return columns
}

func (b *bench) history() (columns []column) {
	const turns = 20
	for _, size := range []size{{name: "1 turn", people: 1, turns: 1}, {name: "100 turns", people: 1, turns: 100}, {name: "1,000 turns", people: 1, turns: 1000}} {
		s := b.grownTo(size)
		s.start()
		s.hello(firstChat)
		first := s.hello(loggen.FirstSender)
		request := s.model.lastRequest.Load()
		s.settle()
		var took []time.Duration
		cpu := s.cpuOf(func() { took = s.oneByOne(turns, func(int) time.Duration { return s.hello(loggen.FirstSender) }) })
		columns = append(columns, column{size.name, []figure{
			{"Request to the model, KB", float64(request) / 1024}, ms("First turn after a start", first),
			ms("Median turn", percentile(took, 50)), ms("CPU a turn", cpu/(warmUp+turns)),
		}})
		s.stop()
	}
	return columns
}

func (b *bench) runs() (columns []column) {
	const pieces, gap = 20, 100 * time.Millisecond
	for _, runs := range []int{10, 100, 1000} {
		s := b.site(b.ours)
		s.start()
		s.hello(firstChat)
		s.model.beginWith(func(say func(string)) {
			began := time.Now()
			for n := range pieces {
				say("some more words, ")
				time.Sleep(time.Until(began.Add(time.Duration(n+1) * gap)))
			}
		})
		took := make([]time.Duration, runs)
		cpu := s.cpuOf(func() { atOnce(runs, func(n int) { took[n] = s.hello(int64(2*firstChat+n)) - pieces*gap }) })
		columns = append(columns, column{fmt.Sprint(runs, " runs"), []figure{
			ms("Median wait beyond the stream's 2 s", percentile(took, 50)), ms("Longest", percentile(took, 100)),
			ms("CPU a run", cpu/time.Duration(runs)), s.memory("Peak RSS", "VmHWM"), s.rested(),
		}})
		s.stop()
	}
	return columns
}

func (b *bench) replies() (columns []column) {
	const pieceBytes = 100
	for _, kilobytes := range []int{10, 100, 1000} {
		s := b.site(b.ours)
		s.start()
		s.hello(firstChat)
		s.model.beginWith(func(say func(string)) {
			for piece := range slices.Chunk([]byte(prose(kilobytes*1000)), pieceBytes) {
				say(string(piece))
			}
		})
		var took time.Duration
		cpu := s.cpuOf(func() { took = s.hello(2 * firstChat) })
		columns = append(columns, column{fmt.Sprint(kilobytes, " KB"), []figure{
			ms("To the last message", took), ms("CPU", cpu), ms("CPU a KB", cpu/time.Duration(kilobytes)), s.memory("Peak RSS", "VmHWM"),
		}})
		s.stop()
	}
	return columns
}
